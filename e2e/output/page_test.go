package output

import (
	"fmt"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// writePage runs mcpfine with --format html, and returns the path of the page.
func writePage(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	return testenv.Write(t, t.TempDir(), "page.html", e2e.Run(t, wantStatus, append(args, "--format", "html")...).Stdout)
}

// Set MCPFINE_CHARTS to a folder to save the screenshots for inspection.
func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	const hostile = `</td></svg><script>document.body.classList.add("run")</script><iframe></iframe>`
	page := writePage(t, 0, "report", referenceRun, "--label", "go/binary="+hostile)
	for _, width := range []int{1280, 768, 400} {
		for scheme, background := range map[string]string{"light": "#ffffff", "dark": "#14171a"} {
			b.resize(width, 1500)
			b.devTools("Emulation.setEmulatedMedia",
				e2e.Object{"features": []e2e.Object{{"name": "prefers-color-scheme", "value": scheme}}})
			b.open(page)
			b.screenshot(fmt.Sprint("page-", width, "-", scheme))
			b.wants("nothing is wider than the screen", `all("details").forEach((d) => (d.open = true));
				return document.documentElement.scrollWidth <= innerWidth && all("img").every((i) => i.width <= innerWidth)`)
			b.wants("charts match the color scheme and are close to their natural size", `return all("img").every((i) =>
				atob(i.currentSrc.split(",")[1]).includes('100%" fill="`+background+`') && i.width > 0.9 * i.naturalWidth)`)
		}
	}
	b.wants("it loads no resources and does not run markup from a server",
		`return performance.getEntriesByType("resource").length === 0 && all(".run, iframe").length === 0`)
	b.wants("it opens with three findings and a chart", `return all("header li").length === 3 && all("header img").length === 1`)
	b.wants("every link in the contents has a target", `return all("nav a").every((a) => document.querySelector(a.hash))`)
	b.wants("a table sorts by value", `all("#startup th")[1].click(); all("#startup th")[1].click();
		const values = all("#startup td:nth-child(2)").map((c) => +c.dataset.value);
		return values.every((v, i) => i === 0 || v <= values[i - 1])`)
	b.wants("a table is copied with its title, as it is sorted",
		`let copied; navigator.clipboard.writeText = async (text) => (copied = text);
		all("#startup button.action")[0].click();
		const lines = copied.split("\n");
		return lines[0].startsWith("**Startup") && lines[4].includes(all("#startup td")[0].textContent) && all("a[download]").length > 5`)
	b.wants("it opens on what npx adds",
		`return all("header li")[0].textContent.startsWith("npx") && all("header figure")[0].dataset.name === "launchers"`)
	b.wants("a heading shows that it sorts", `return getComputedStyle(all("#load th button")[0], "::after").content.includes("\u2195")`)
	b.wants("summary rows stay last, and a tree keeps its order", `all("#why th")[3].click(); all("#why th")[3].click();
		const rows = all("#why tbody tr").map((row) => row.className);
		return rows.includes("rest") && rows.slice(rows.indexOf("rest")).every((name) => name === "rest") &&
			all("#paths th button").length === 0`)
	b.wants("the first column stays in view", `const frame = all("#startup .scroll")[0]; frame.scrollLeft = 300;
		return frame.scrollLeft > 0 &&
			Math.abs(all("#startup td")[0].getBoundingClientRect().left - frame.getBoundingClientRect().left) < 1`)
	b.wants("flame graphs share a scale, with totals and tips", `const graphs = all("#why .graph > .frame");
		const perMS = graphs.map((s) => s.getBoundingClientRect().width / parseFloat(s.firstChild.title.split(": ").pop().replace(",",
			"")));
		return graphs.length > 5 && perMS.filter((_, i) => graphs[i].offsetWidth > 50).every((x) => Math.abs(x / perMS.at(-1) - 1) < 0.05)`)
	b.wants("clicking a box zooms in, and clicking the target's name zooms out",
		`const box = all(".flame .within .within .box")[0], graph = box.closest(".graph");
		const before = box.offsetWidth; box.click(); const zoomed = box.offsetWidth; graph.querySelector(".box").click();
		return zoomed === graph.offsetWidth && box.offsetWidth === before && before < zoomed`)

	b.open(page + "#phases")
	b.wants("a link opens its section", `return all("#phases")[0].open && !all("#evidence")[0].open`)
	b.devTools("Emulation.setEmulatedMedia", e2e.Object{"media": "print"})
	b.wants("every table is printed", `return all("table").every((table) => table.checkVisibility()) && !all("nav")[0].checkVisibility()`)

	b.devTools("Emulation.setScriptExecutionDisabled", e2e.Object{"value": true})
	b.open(page)
	b.wants("without scripts it is complete, and has no buttons", `return all("button").length === 0 && all("#startup tr").length > 5`)
}

func TestThePageQuotesOneFigureForNpx(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(writePage(t, 0, "report", referenceRun))
	b.wants("the summary and the chart's title agree", `const claim = /^npx adds about [0-9]+ ms to every launch/;
		return all("header li")[0].textContent.match(claim)[0] === all("header img")[0].alt.match(claim)[0] &&
			document.querySelector("main").textContent.match(/npx adds/) === null`)
}

func TestFlameGraphsInABrowser(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	page := writePage(t, 0, "report", referenceRun) + "#why"
	for _, width := range []int{400, 768, 1280} {
		b.resize(width, 900)
		b.open(page)
		b.screenshot(fmt.Sprint("flame-", width))
		b.wants("a time is either complete or hidden", `const isShown = (time) => {
				const [t, box] = [time.getBoundingClientRect(), time.parentNode.getBoundingClientRect()];
				return t.top < box.bottom - 1 };
			const fits = (time) => time.getBoundingClientRect().right <= time.parentNode.getBoundingClientRect().right + 0.5;
			const times = all(".flame .time");
			return times.some(isShown) && !times.every(isShown) && times.filter(isShown).every(fits)`)
	}
	b.wants("it says which targets have no graph",
		`return all("#why .flame")[0].textContent.includes("for " + all("#why .graph").length + " of the ")`)
	b.wants("it gives the command that tries optimizations", `return all("#why .flame pre")[0].textContent.startsWith("mcpfine why ")`)

	b.run(`window.graph = all("#why .graph")[2]; graph.querySelector(".box").focus()`)
	b.press(keyTab)
	b.wants("Tab moves to a box", `window.box = document.activeElement; window.before = box.offsetWidth;
		return graph.querySelector(".within").contains(box) && before < graph.offsetWidth`)
	b.press(keyEnter)
	b.wants("Enter zooms in", `return box.offsetWidth === graph.offsetWidth`)
	b.press(keyEscape)
	b.wants("Escape zooms out", `return box.offsetWidth === before && all(".zoomed").length === 0`)
	b.press(keyRight)
	b.wants("an arrow key moves to the next box", `const boxes = all(".box");
		return document.activeElement === boxes[boxes.indexOf(box) + 1]`)

	b.open(writePage(t, 0, "report", referenceRun, "--select", "near-empty-node/npx,ts-v1/node") + "#why")
	b.wants("it says if the slowest target has no graph",
		`return /slowest target, near-empty-node.npx .* was not profiled/.test(all("#why .flame")[0].textContent)`)
}

func TestScrollingAndGoingBackInABrowser(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	page := writePage(t, 0, "report", referenceRun)
	for _, width := range []int{620, 768, 1280} {
		b.resize(width, 700)
		b.open(page)
		b.wants("the contents bar does not cover a heading", `return all("nav a").every((link) => { link.click();
			return all(link.hash)[0].getBoundingClientRect().top >= all("nav")[0].getBoundingClientRect().bottom })`)
	}
	b.open(page + "#why")
	b.run(`all("#why tbody tr")[60].scrollIntoView({block: "center"})`)
	b.screenshot("long-table")
	const headingIsVisible = `const th = all("#%s th")[1], r = th.getBoundingClientRect();
		return th.contains(document.elementFromPoint(r.left + r.width / 2, r.top + r.height / 2))`
	b.wants("a long table keeps its headings in view", fmt.Sprintf(headingIsVisible, "why"))
	b.open(page + "#all-checks")
	b.run(`all("#all-checks tbody tr").at(-1).scrollIntoView({block: "nearest"})`)
	b.screenshot("wide-table")
	b.wants("a long and wide table keeps its headings in view", fmt.Sprintf(headingIsVisible, "all-checks"))
	b.wants("failures look different from passes", `const style = (word) =>
			getComputedStyle(all("#all-checks td:not(:first-child)").find((cell) => cell.textContent.startsWith(word)));
		const [failed, passed] = [style("fail"), style("pass")];
		return failed.color !== passed.color && failed.fontWeight > passed.fontWeight && all("#checks td.failed").length > 0`)

	b.open(page + "#phases")
	b.run(`all("#why")[0].open = true`)
	b.waitsFor("the open sections are saved", `history.state?.openSections.why !== undefined`)
	b.run(`all("#why tbody tr")[60].scrollIntoView()`)
	const isInPlace = `Math.abs(all("#why tbody tr")[60].getBoundingClientRect().top - all("nav")[0].offsetHeight) < 20`
	b.run(`all("nav a").at(-1).click()`)
	b.wants("a link leaves the place", `return !(`+isInPlace+`)`)
	b.post("/back", e2e.Object{})
	b.waitsFor("Back returns to the place", isInPlace)
	b.post("/url", e2e.Object{"url": "about:blank"})
	b.post("/back", e2e.Object{})
	b.waitsFor("Back from another page returns to the place", isInPlace)
	b.post("/refresh", e2e.Object{})
	b.waitsFor("Reload returns to the place", isInPlace)
}

func TestPrintingKeepsEveryColumn(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(writePage(t, 0, "report", referenceRun))
	b.run(`addEventListener("beforeprint", () => (window.copies = all("#all-checks .print-only table").length))`)
	b.capture("Page.printToPDF", "page.pdf")
	b.waitsFor("a wide table is split while printing", `window.copies > 1 && all(".print-only").length === 0`)

	const printableWidthOfA4 = 718
	b.resize(printableWidthOfA4, 1000)
	b.devTools("Emulation.setEmulatedMedia", e2e.Object{"media": "print"})
	const tablesFit = `const wide = all("table").filter((table) => table.getBoundingClientRect().right > innerWidth);
		return wide.length === 0 || wide.map((table) => table.closest("details").id)`
	b.wants("every table fits the paper before it is split", tablesFit)
	b.run(`dispatchEvent(new Event("beforeprint"))`)
	b.wants("every table fits the paper", tablesFit)
	b.wants("every column is printed",
		`const printed = all("#all-checks th").filter((th) => th.checkVisibility()).map((th) => th.textContent);
		return all("#all-checks .scroll th").every((th) => printed.includes(th.textContent))`)
}

func TestTheReviewPageOpensOnItsActions(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	page := writePage(t, 0, "review", "--runs", "2", e2e.Server(t, "many=400", "name=a.b"))
	for _, width := range []int{400, 768, 1280} {
		b.resize(width, 800)
		b.open(page)
		b.screenshot(fmt.Sprint("review-", width))
		b.wants("the commands fit the screen",
			`return all("#actions .command").every((c) => c.getBoundingClientRect().right <= innerWidth)`)
	}
	b.wants("the first command is on the first screen", `return all("#actions .command")[0].getBoundingClientRect().bottom < innerHeight`)
	b.wants("the startup time appears once above the actions", `const time = all("#review td.n")[0].textContent;
		return (all("header")[0].textContent + all("#review")[0].textContent).split(time).length === 2`)
	b.run(`navigator.clipboard.writeText = async (text) => (window.copied = text);
		window.command = all("#actions pre")[0].textContent; window.button = all("#actions .command button")[0]; button.click()`)
	b.waitsFor("a command is copied exactly", `button.textContent === "Copied" && copied === command && command.startsWith("mcpfine ")`)
	b.waitsFor("the button's label resets", `button.textContent === "Copy"`)
	b.wants("Markdown has each command as one code span", `all("#actions > button")[0].click();
		return copied.includes("| \x60" + command + "\x60 |")`)
}

func TestOneFailureDoesNotHeadAPageOfManyServers(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	args := []string{"tokens", "no-such-command-for-mcpfine"}
	for i := range 6 {
		args = append(args, e2e.Server(t, fmt.Sprint("many=", i+1)))
	}
	b.open(writePage(t, 3, args...))
	b.screenshot("many-servers")
	b.wants("the heading counts the measured servers", `return all("h1")[0].textContent === "What 6 MCP servers cost"`)
	b.wants("the failure is reported below the findings", `const reason = all(".findings ~ .reason")[0];
		return reason.textContent.startsWith("Not measured")`)
}

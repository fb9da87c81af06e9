package output

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// browser is a headless Chromium, driven through WebDriver.
type browser struct {
	t       *testing.T
	address string
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, "chromium", "chromedriver")
	driver, err := proc.Prepare(proc.Command{Argv: []string{"chromedriver", "--port=0"}})
	testenv.Check(t, errors.Join(err, driver.Start()))
	t.Cleanup(func() { driver.Stop(proc.Grace{Term: time.Second}) })
	b := browser{t: t}
	for lines := bufio.NewScanner(driver.Stdout); b.address == "" && lines.Scan(); {
		if _, port, found := strings.Cut(lines.Text(), "successfully on port "); found {
			b.address = "http://127.0.0.1:" + strings.TrimSuffix(port, ".") + "/session"
		}
	}
	binary, _ := exec.LookPath("chromium")
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run " +
		"--disable-background-networking --disable-component-update")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	opened := b.post("", e2e.Object{"capabilities": e2e.Object{"alwaysMatch": e2e.Object{"goog:chromeOptions": e2e.Object{"binary": binary,
		"args": args}}}})
	b.address += "/" + opened.(e2e.Object)["sessionId"].(string)
	return b
}

func (b browser) post(path string, body e2e.Object) any {
	b.t.Helper()
	text, _ := json.Marshal(body)
	response, err := http.Post(b.address+path, "application/json", bytes.NewReader(text))
	testenv.Check(b.t, err)
	defer response.Body.Close()
	var reply struct{ Value any }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		b.t.Fatal(path, err, reply)
	}
	return reply.Value
}

func (b browser) devTools(command string, params e2e.Object) any {
	b.t.Helper()
	return b.post("/goog/cdp/execute", e2e.Object{"cmd": command, "params": params})
}

func (b browser) wants(what, script string) {
	b.t.Helper()
	if got := b.post("/execute/sync", e2e.Object{"script": "const all = (s) => [...document.querySelectorAll(s)]; " + script,
		"args": []any{}}); got != true {
		b.t.Errorf("%s: %v", what, got)
	}
}

// Set MCPFINE_CHARTS to a folder to look at the screenshots.
func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	const hostile = `</td></svg><script>document.body.classList.add("run")</script><iframe></iframe>`
	page := testenv.Write(t, t.TempDir(), "page.html",
		e2e.Run(t, 0, "report", referenceRun, "--format", "html", "--label", "go/binary="+hostile).Stdout)
	for _, width := range []int{1280, 400} {
		for scheme, paper := range map[string]string{"light": "#ffffff", "dark": "#14171a"} {
			b.devTools("Emulation.setDeviceMetricsOverride",
				e2e.Object{"width": width, "height": 1500, "deviceScaleFactor": 1, "mobile": false})
			b.devTools("Emulation.setEmulatedMedia",
				e2e.Object{"features": []e2e.Object{{"name": "prefers-color-scheme", "value": scheme}}})
			b.post("/url", e2e.Object{"url": "file://" + page})
			if dir := os.Getenv("MCPFINE_CHARTS"); dir != "" {
				picture, _ := base64.StdEncoding.DecodeString(b.devTools("Page.captureScreenshot",
					e2e.Object{}).(e2e.Object)["data"].(string))
				testenv.Write(t, dir, fmt.Sprint("page-", width, "-", scheme, ".png"), string(picture))
			}
			b.wants("nothing is wider than the screen", `all("details").forEach((d) => (d.open = true));
				return document.documentElement.scrollWidth <= innerWidth && all("img").every((i) => i.width <= innerWidth)`)
			b.wants("charts are drawn for the scheme, and hardly shrunk", `return all("img").every((i) =>
				atob(i.currentSrc.split(",")[1]).includes('100%" fill="`+paper+`') && i.width > 0.9 * i.naturalWidth)`)
		}
	}
	b.wants("it loads nothing and runs no server's text",
		`return performance.getEntriesByType("resource").length === 0 && all(".run, iframe").length === 0`)
	b.wants("it opens with three findings and a chart", `return all("header li").length === 3 && all("header img").length === 1`)
	b.wants("the contents lead somewhere", `return all("nav a").every((a) => document.querySelector(a.hash))`)
	b.wants("a table sorts by value", `all("#startup th")[1].click(); all("#startup th")[1].click();
		const values = all("#startup td:nth-child(2)").map((c) => +c.dataset.value);
		return values.every((v, i) => i === 0 || v <= values[i - 1])`)
	b.wants("a table is copied with its title, as it is sorted",
		`let copied; navigator.clipboard.writeText = async (text) => (copied = text);
		all("#startup button.action")[0].click();
		const lines = copied.split("\n");
		return lines[0].startsWith("**Start-up") && lines[4].includes(all("#startup td")[0].textContent) && all("a[download]").length > 5`)
	b.wants("it opens on what npx adds",
		`return all("header li")[0].textContent.startsWith("npx") && all("header figure")[0].dataset.name === "launchers"`)
	b.wants("a heading shows that it sorts", `return getComputedStyle(all("#load th button")[0], "::after").content.includes("\u2195")`)
	b.wants("sums stay last, and a tree keeps its order", `all("#why th")[3].click(); all("#why th")[3].click();
		const rows = all("#why tbody tr").map((row) => row.className);
		return rows.includes("rest") && rows.slice(rows.indexOf("rest")).every((name) => name === "rest") &&
			all("#paths th button").length === 0`)
	b.wants("the first column stays in view", `const frame = all("#startup .scroll")[0]; frame.scrollLeft = 300;
		return frame.scrollLeft > 0 &&
			Math.abs(all("#startup td")[0].getBoundingClientRect().left - frame.getBoundingClientRect().left) < 1`)
	b.wants("flame graphs share a scale, with totals and tips", `const starts = all(".start > .frame");
		const perMS = starts.map((s) => s.getBoundingClientRect().width / parseFloat(s.firstChild.title.split(": ").pop().replace(",",
			"")));
		return starts.length > 5 && perMS.filter((_, i) => starts[i].offsetWidth > 50).every((x) => Math.abs(x / perMS.at(-1) - 1) < 0.05)`)
	b.wants("a box zooms, and its start's name goes back",
		`const box = all(".flame .within .within .box")[0], start = box.closest(".start");
		const before = box.offsetWidth; box.click(); const zoomed = box.offsetWidth; start.querySelector(".box").click();
		return zoomed === start.offsetWidth && box.offsetWidth === before && before < zoomed`)

	b.post("/url", e2e.Object{"url": "about:blank"})
	b.post("/url", e2e.Object{"url": "file://" + page + "#phases"})
	b.wants("a link opens its section", `return all("#phases")[0].open && !all("#evidence")[0].open`)
	b.devTools("Emulation.setEmulatedMedia", e2e.Object{"media": "print"})
	b.wants("every table is printed", `return all("table").every((table) => table.checkVisibility()) && !all("nav")[0].checkVisibility()`)

	b.devTools("Emulation.setScriptExecutionDisabled", e2e.Object{"value": true})
	b.post("/url", e2e.Object{"url": "file://" + page})
	b.wants("without scripts it is whole, and has no dead button", `return all("button").length === 0 && all("#startup tr").length > 5`)
}

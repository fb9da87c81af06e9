// Adds sorting, copying, saving and zooming. It never parses text as HTML, so text from a server cannot inject markup.
"use strict";

function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Cycles through ascending, descending and the original order. Cells without a number stay last, and so do summary rows.
function sortBy(heading, rows) {
  const was = heading.getAttribute("aria-sort");
  const direction = { null: 1, ascending: -1, descending: 0 }[was];
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  if (direction !== 0) heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const compare = (first, second) => {
    const rest = first.classList.contains("rest") - second.classList.contains("rest");
    if (rest !== 0 && direction !== 0) return rest;
    const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
    if (!heading.classList.contains("n")) return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    if (a.dataset.value && b.dataset.value) return direction * (a.dataset.value - b.dataset.value);
    return direction === 0 ? 0 : !a.dataset.value - !b.dataset.value;
  };
  rows[0].parentNode.append(...rows.slice().sort(compare));
}

// Returns a table's Markdown with the rows in their current order. The rows follow a title, a blank line and two header lines.
function asSorted(frame, rows) {
  const firstRow = 4;
  const lines = frame.dataset.markdown.split("\n");
  const sorted = Array.from(rows[0].parentNode.rows, (row) => lines[firstRow + rows.indexOf(row)]);
  return lines.toSpliced(firstRow, rows.length, ...sorted).join("\n");
}

// Returns a button that copies the result of getText, and shows the outcome for two seconds.
function copyButton(label, getText) {
  const button = element("button", label, "action");
  button.setAttribute("aria-live", "polite");
  let timer;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(getText());
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser blocked copying";
    }
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = label), 2000);
  });
  return button;
}

const tableFrames = document.querySelectorAll("[data-markdown]");
for (const frame of tableFrames) {
  const rows = Array.from(frame.querySelector("tbody").rows);
  for (const heading of frame.hasAttribute("data-keeps-order") ? [] : frame.querySelectorAll("th")) {
    heading.replaceChildren(element("button", heading.textContent, ""));
    heading.addEventListener("click", () => sortBy(heading, rows));
  }
  if (navigator.clipboard) frame.after(copyButton("Copy as Markdown", () => asSorted(frame, rows)));
}

for (const code of navigator.clipboard ? document.querySelectorAll("pre") : []) {
  code.after(copyButton("Copy", () => code.textContent));
}

for (const figure of document.querySelectorAll("figure")) {
  const picture = figure.querySelector("img");
  const save = Object.assign(element("a", "Save as SVG", "action"), { download: `${figure.dataset.name}.svg`, href: picture.src });
  save.addEventListener("click", () => (save.href = picture.currentSrc));
  figure.append(save);
}

// Makes Tab stop at each box that is at least 2% of the graph's width. Zooming in makes more boxes reachable.
function setTabStops(frame, parentWidth) {
  const width = frame.classList.contains("zoomed") ? 1 : (parentWidth * parseFloat(frame.style.width)) / 100;
  const isRoot = frame.parentNode.classList.contains("graph");
  frame.firstElementChild.tabIndex = isRoot || width >= 0.02 ? 0 : -1;
  for (const child of frame.querySelectorAll(":scope > .within > .frame")) setTabStops(child, width);
}

// Widens a box to the full width of its graph. If box is null, restores the scale that all graphs share.
function zoom(graph, box) {
  for (const frame of graph.querySelectorAll(".frame")) frame.classList.toggle("zoomed", frame.contains(box));
  setTabStops(graph.firstElementChild, 1);
}

const graphs = document.querySelectorAll(".flame .graph");
for (const graph of graphs) {
  const boxes = Array.from(graph.querySelectorAll(".box"));
  for (const box of boxes) {
    box.setAttribute("role", "button");
    box.addEventListener("click", () => zoom(graph, box === boxes[0] && graph.querySelector(".zoomed") ? null : box));
    box.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (event.altKey || event.metaKey || !(step || event.key === "Enter" || event.key === " ")) return;
      event.preventDefault();
      if (!step) return box.click();
      const visible = boxes.filter((other) => other.offsetParent);
      visible[visible.indexOf(box) + step]?.focus();
    });
  }
  zoom(graph, null);
}
addEventListener("keydown", (event) => event.key === "Escape" && graphs.forEach((graph) => zoom(graph, null)));
for (const help of document.querySelectorAll(".flame .help")) {
  const text =
    " Hover over a box to see its time. Click it or press Enter to zoom in, and press Escape or click the target's name to zoom out." +
    " Tab and the left and right arrow keys move between boxes.";
  help.append(element("span", text, "screen-only"));
}

// Tells the stylesheet how tall the contents bar is, and which tables fit without scrolling sideways.
const nav = document.querySelector("nav");
function measureLayout() {
  document.documentElement.style.setProperty("--nav-height", `${nav.getBoundingClientRect().height}px`);
  const visible = Array.from(tableFrames).filter((frame) => frame.parentNode.open);
  const fits = visible.map((frame) => frame.firstElementChild.offsetWidth <= frame.offsetWidth);
  visible.forEach((frame, i) => frame.classList.toggle("fits", fits[i]));
}
addEventListener("resize", measureLayout);

// Each history entry stores which sections are open and how far the page and its tables are scrolled. Left to itself,
// the browser would close the sections after Back or Reload, and jump to the anchor in the URL.
const sections = Array.from(document.querySelectorAll("main > details"));
let saveTimer;
function savePlace() {
  clearTimeout(saveTimer);
  const open = sections.filter((section) => section.open);
  const scrollOf = (frame) => [frame?.scrollLeft ?? 0, frame?.scrollTop ?? 0];
  const scrolls = Object.fromEntries(open.map((section) => [section.id, scrollOf(section.querySelector(".scroll"))]));
  history.replaceState({ openSections: scrolls, scrollY }, "");
}

// Browsers limit how often replaceState can be called.
function savePlaceSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(savePlace, 300);
}

// Restores the place that the current history entry has saved. For a new entry, opens the section that the URL links to.
function restorePlace() {
  const saved = history.state;
  if (!saved?.openSections) {
    const linked = document.getElementById(location.hash.slice(1));
    if (sections.includes(linked)) linked.open = true;
    measureLayout();
    linked?.scrollIntoView();
    return;
  }
  for (const section of sections) section.open = section.id in saved.openSections;
  measureLayout();
  for (const section of sections.filter((each) => each.open)) section.querySelector(".scroll")?.scrollTo(...saved.openSections[section.id]);
  scrollTo(0, saved.scrollY);
}

history.scrollRestoration = "manual";
restorePlace();
addEventListener("popstate", restorePlace);
addEventListener("load", () => {
  restorePlace(); // again, because the charts only have their height once they are loaded
  // Neither toggle events nor the scroll events of tables bubble, so these listeners capture.
  addEventListener("toggle", measureLayout, { capture: true });
  addEventListener("toggle", savePlaceSoon, { capture: true });
  addEventListener("scroll", savePlaceSoon, { capture: true });
  addEventListener("click", (event) => event.target.closest("a[href^='#']") && savePlace());
});

// Returns copies of a wide table that each fit on paper. Every copy has the first column and a share of the other columns.
function splitForPrint(table) {
  const maxColumns = 6;
  const others = table.rows[0].cells.length - 1;
  const perCopy = Math.ceil(others / Math.ceil(others / maxColumns));
  const copies = element("div", "", "print-only");
  for (let first = 1; first <= others; first += perCopy) {
    const copy = copies.appendChild(table.cloneNode(true));
    for (const row of copy.rows) {
      const cells = Array.from(row.cells);
      row.replaceChildren(cells[0], ...cells.slice(first, first + perCopy));
    }
  }
  return copies;
}

// Not every browser lets a stylesheet open a <details> element for printing.
addEventListener("beforeprint", () => {
  const closed = sections.filter((section) => !section.open);
  for (const section of closed) section.open = true;
  for (const frame of document.querySelectorAll(".wide:not(:has(+ .print-only))")) frame.after(splitForPrint(frame.firstElementChild));
  const restore = () => {
    for (const section of closed) section.open = false;
    for (const copies of document.querySelectorAll(".print-only")) copies.remove();
  };
  addEventListener("afterprint", restore, { once: true });
});

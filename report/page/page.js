// Adds sorting, copying, saving and zooming. It reads text and never writes markup, so a server's words stay words.
"use strict";

function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// A third click brings back the order that the report had. Cells without a figure stay last, and so do rows that sum others.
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

// The Markdown has a title, a blank line and two lines of heading, and then a line for each row.
function asSorted(frame, rows) {
  const firstRow = 4;
  const lines = frame.dataset.markdown.split("\n");
  const sorted = Array.from(rows[0].parentNode.rows, (row) => lines[firstRow + rows.indexOf(row)]);
  return lines.toSpliced(firstRow, rows.length, ...sorted).join("\n");
}

for (const frame of document.querySelectorAll("[data-markdown]")) {
  const rows = Array.from(frame.querySelector("tbody").rows);
  for (const heading of frame.hasAttribute("data-keeps-order") ? [] : frame.querySelectorAll("th")) {
    heading.replaceChildren(element("button", heading.textContent, ""));
    heading.addEventListener("click", () => sortBy(heading, rows));
  }
  const copy = element("button", "Copy as Markdown", "action");
  copy.addEventListener("click", () =>
    navigator.clipboard.writeText(asSorted(frame, rows)).then(
      () => (copy.textContent = "Copied"),
      () => (copy.textContent = "The browser did not allow copying"),
    ),
  );
  if (navigator.clipboard) frame.after(copy);
}

for (const figure of document.querySelectorAll("figure")) {
  const picture = figure.querySelector("img");
  const save = Object.assign(element("a", "Save as SVG", "action"), { download: `${figure.dataset.name}.svg`, href: picture.src });
  save.addEventListener("click", () => (save.href = picture.currentSrc));
  figure.append(save);
}

// A click widens a box to the whole start's width, and a click on the start's name brings the shared scale back.
function zoom(start, box) {
  const isReset = box.parentNode.parentNode === start && start.querySelector(".zoomed");
  for (const frame of start.querySelectorAll(".frame")) frame.classList.toggle("zoomed", !isReset && frame.contains(box));
}

for (const flame of document.querySelectorAll(".flame")) {
  flame.querySelector(".note").prepend("Point at a box for its time, click to zoom, and click the start's name to go back. ");
  for (const start of flame.querySelectorAll(".start")) {
    for (const box of start.querySelectorAll(".box")) {
      box.tabIndex = box.parentNode.parentNode === start ? 0 : -1;
      box.addEventListener("click", () => zoom(start, box));
      box.addEventListener("keydown", (event) => event.key === "Enter" && zoom(start, box));
    }
  }
}

function openLinked() {
  const linked = document.getElementById(location.hash.slice(1));
  if (!(linked instanceof HTMLDetailsElement)) return;
  linked.open = true;
  linked.scrollIntoView();
}
addEventListener("hashchange", openLinked);
openLinked();

// Not every browser lets a style open them for print.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("main > details:not([open])");
  for (const part of folded) part.open = true;
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});

// Adds sorting, copying and saving. It reads text and never writes markup, so a server's words stay words.
"use strict";

function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// A third click brings back the order that the report had. Cells without a figure stay last.
function sortBy(heading, rows) {
  const was = heading.getAttribute("aria-sort");
  const direction = { null: 1, ascending: -1, descending: 0 }[was];
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  if (direction !== 0) heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const compare = (first, second) => {
    const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
    if (!heading.classList.contains("n")) return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    if (a.dataset.value && b.dataset.value) return direction * (a.dataset.value - b.dataset.value);
    return direction === 0 ? 0 : !a.dataset.value - !b.dataset.value;
  };
  rows[0].parentNode.append(...rows.slice().sort(compare));
}

for (const frame of document.querySelectorAll("[data-markdown]")) {
  const rows = Array.from(frame.querySelector("tbody").rows);
  for (const heading of frame.querySelectorAll("th")) {
    heading.replaceChildren(element("button", heading.textContent, ""));
    heading.addEventListener("click", () => sortBy(heading, rows));
  }
  const copy = element("button", "Copy as Markdown", "action");
  copy.addEventListener("click", () =>
    navigator.clipboard.writeText(frame.dataset.markdown).then(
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

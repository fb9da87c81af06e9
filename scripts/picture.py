"""Renders the text on stdin as an SVG of a terminal. The argument is the command that printed the text."""

import html
import sys

COLUMN, LINE, MARGIN, WIDEST = 7.8, 18, 16, 104
BLOCKS = " ▏▎▍▌▋▊▉█"


def render_line(row: int, line: str) -> str:
    """Returns one line as SVG. Each word has its own position, so columns align in any font. Bars become rectangles."""
    y = MARGIN + LINE * (row + 1) - 5
    drawn, column = [], 0
    for word in line.split(" "):
        x = MARGIN + COLUMN * column
        if word and word[0] in BLOCKS:
            width = COLUMN * sum(BLOCKS.index(block) for block in word) / 8
            drawn.append(f'<rect x="{x:.1f}" y="{y - 11}" width="{width:.1f}" height="13" fill="#45bdab"/>')
        elif word:
            drawn.append(f'<tspan x="{x:.1f}">{html.escape(word)}</tspan>')
        column += len(word) + 1
    words = " ".join(each for each in drawn if each.startswith("<tspan"))
    color = "#f7c65a" if row == 0 else "#e3e8ed"
    return f'<text y="{y}" fill="{color}">{words}</text>' + "".join(each for each in drawn if each.startswith("<rect"))


def main() -> None:
    lines = [f"$ {sys.argv[1]}", *sys.stdin.read().rstrip().split("\n")]
    lines = [line if len(line) <= WIDEST else line[: WIDEST - 1] + "…" for line in lines]
    width, height = 2 * MARGIN + COLUMN * max(map(len, lines)), 2 * MARGIN + LINE * len(lines)
    font = "ui-monospace,Menlo,Consolas,Liberation Mono,monospace"
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}"', end=" ")
    print(f'viewBox="0 0 {width:.0f} {height}" font-family="{font}" font-size="13">')
    print('<rect width="100%" height="100%" rx="8" fill="#14171a"/>')
    print("\n".join(render_line(row, line) for row, line in enumerate(lines) if line))
    print("</svg>")


main()

"""Draw docs/screen.svg from the real program, run in tmux.

cargo build --release && python3 docs/picture.py
"""

import html
import os
import re
import shlex
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("MOJISCOPE") or str(HERE.parent / "target/release/mojiscope")
COLUMNS, ROWS = 80, 24
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
INK, PAPER = "#d8dee9", "#1b1f27"
PALETTE = [
    "#1b1f27",
    "#e0565f",
    "#8fc877",
    "#e5c07b",
    "#4f8fd8",
    "#c678dd",
    "#56c8d2",
    "#d8dee9",
    "#5c6370",
    "#ff7b86",
    "#b1e18b",
    "#efd08c",
    "#74b4ff",
    "#f0a0ff",
    "#7fe3ec",
    "#ffffff",
]
TEXT = "\ufeffĆma 💩 Zażółć 日本語\r\nthe cafÃ© is open, cut: \ud83d\r\nПривет, κόσμε\r\n"
KEYS = [":", "10", "Enter"]


@dataclass(frozen=True)
class Style:
    ink: str = INK
    paper: str = PAPER
    effects: frozenset[int] = frozenset()

    def after(self, code: int) -> "Style":
        if code == 0:
            return Style()
        if code < 10:
            return replace(self, effects=self.effects | {code})
        index = code % 10 + (8 if code >= 90 else 0)
        if code // 10 in (3, 9):
            return replace(self, ink=INK if code == 39 else PALETTE[index])
        return replace(self, paper=PAPER if code == 49 else PALETTE[index])


def capture() -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "note.txt").write_bytes(TEXT.encode("utf-16-le", "surrogatepass"))
        tmux = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/socket"]
        environment = {**os.environ, "LC_ALL": "C.UTF-8", "MOJISCOPE_CONFIG": "", "NO_COLOR": ""}
        start = ["new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), f"{shlex.quote(PROGRAM)} note.txt"]
        for command in (start, ["send-keys", *KEYS]):
            subprocess.run([*tmux, *command], cwd=folder, env=environment, check=True)
            time.sleep(0.5)
        return subprocess.check_output([*tmux, "capture-pane", "-epN", ";", "kill-server"], env=environment).decode()


def cells(screen: str) -> Iterator[tuple[int, int, int, str, Style]]:
    """The column, row, width, character and style of each cell."""
    style, column, row = Style(), 0, 0
    for codes, char in re.findall(r"\x1b\[([\d;]*)m|(.)", screen, re.DOTALL):
        if char == "\n":
            column, row = 0, row + 1
        elif char:
            width = 2 if unicodedata.east_asian_width(char) == "W" else 1
            yield column, row, width, char, style
            column += width
        else:
            for code in codes.split(";"):
                style = style.after(int(code or 0))


def svg(screen: str) -> str:
    grounds, glyphs = [], dict[tuple[int, str], list[tuple[int, str]]]()
    for column, row, width, char, style in cells(screen):
        ink, paper = (style.paper, style.ink) if 7 in style.effects else (style.ink, style.paper)
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        if paper != PAPER:
            grounds.append(f'<path d="M{x} {y}h{width * CELL_WIDTH}v{CELL_HEIGHT}H{x}" fill="{paper}"/>')
        if 4 in style.effects:
            grounds.append(f'<path d="M{x} {y + CELL_HEIGHT - 2}h{width * CELL_WIDTH}" stroke="{ink}"/>')
        look = f'fill="{ink}"' + ' font-weight="bold"' * (1 in style.effects) + ' opacity=".6"' * (2 in style.effects)
        if char != " ":
            # Wide glyphs stand alone, since renderers count their positions differently.
            glyphs.setdefault((y + CELL_HEIGHT - 5, look + " " * column * (width - 1)), []).append((x, char))
    texts = [
        f'<text x="{" ".join(str(x) for x, _ in run)}" y="{y}" {look.strip()}>'
        f"{html.escape(''.join(char for _, char in run))}</text>"
        for (y, look), run in glyphs.items()
    ]
    size = f'width="{COLUMNS * CELL_WIDTH + 2 * MARGIN}" height="{ROWS * CELL_HEIGHT + 2 * MARGIN}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n<rect {size} rx="8" fill="{PAPER}"/>'
    return "\n".join([head, '<g shape-rendering="crispEdges">', *grounds, "</g>", *texts, "</svg>\n"])


if __name__ == "__main__":
    (HERE / "screen.svg").write_text(svg(capture()))

"""Draw docs/pictures/ from the real program, run in tmux.

cargo build --release && python3 docs/picture.py
"""

import html
import io
import os
import re
import subprocess
import tempfile
import time
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("MOJISCOPE") or str(HERE.parent / "target/release/mojiscope")
COLUMNS, ROWS = 80, 24
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
INK, PAPER = "#d8dee9", "#1b1f27"
LEVELS = [0, 95, 135, 175, 215, 255]
SONGS = "id;artist;city\n1;Anna;Oslo\n2;Björk;Málaga\n3;José;Córdoba\n4;Zoë;Nîmes\n5;François;Besançon\n"


@dataclass(frozen=True)
class Picture:
    name: str
    file: str
    content: bytes
    keys: list[str]
    second: bytes = b""
    """Of `copy.csv`, to be shown beside it."""


def archive() -> bytes:
    made = io.BytesIO()
    with zipfile.ZipFile(made, "w") as zipped:
        zipped.writestr(zipfile.ZipInfo("songs.csv"), SONGS)
        zipped.writestr(zipfile.ZipInfo("copy.csv"), SONGS, zipfile.ZIP_DEFLATED)
    return made.getvalue()


PICTURES = [
    Picture(
        "pair",
        "note.txt",
        "\ufeffĆma 💩 Zażółć 日本語\r\nthe cafÃ© is open\r\nПривет, κόσμε\r\nOne text, many bytes.\r\n".encode(
            "utf-16-le"
        ),
        [":", "10", "Enter"],
    ),
    Picture("review", "songs.csv", SONGS.encode().decode("cp1252").encode(), ["f"]),
    Picture("binary", "songs.zip", archive(), [":", "18", "Enter"]),
    Picture("diff", "songs.csv", SONGS.encode(), ["]"], SONGS.encode().decode("cp1252").encode()),
]


def colour(index: int) -> str:
    """Of the 256, past the 16 that the dark theme does not use."""
    cube = index - 16
    channels = [8 + 10 * (index - 232)] * 3 if index >= 232 else [LEVELS[cube // step % 6] for step in (36, 6, 1)]
    return "#" + bytes(channels).hex()


@dataclass(frozen=True)
class Style:
    ink: str = INK
    paper: str = PAPER
    effects: frozenset[int] = frozenset()

    def after(self, code: int, rest: Iterator[int]) -> "Style":
        if code == 0:
            return Style()
        if code < 10:
            return replace(self, effects=self.effects | {code})
        if code in (38, 48):
            _, index = next(rest), next(rest)
            return replace(self, ink=colour(index)) if code == 38 else replace(self, paper=colour(index))
        return replace(self, ink=INK) if code == 39 else replace(self, paper=PAPER)


def capture(picture: Picture) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, picture.file).write_bytes(picture.content)
        tmux = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/socket"]
        environment = {**os.environ, "LC_ALL": "C.UTF-8", "MOJISCOPE_CONFIG": "", "NO_COLOR": ""}
        start = ["new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), PROGRAM, "--theme", "dark", picture.file]
        if picture.second:
            Path(folder, "copy.csv").write_bytes(picture.second)
            start.append("copy.csv")
        for command in (start, ["send-keys", *picture.keys]):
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
            numbers = (int(code or 0) for code in codes.split(";"))
            for number in numbers:
                style = style.after(number, numbers)


def svg(screen: str) -> str:
    grounds, runs, sequel = [], list[tuple[int, str, list[tuple[int, str]]]](), None
    for column, row, width, char, style in cells(screen):
        ink, paper = (style.paper, style.ink) if 7 in style.effects else (style.ink, style.paper)
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        if paper != PAPER:
            grounds.append(f'<path d="M{x} {y}h{width * CELL_WIDTH}v{CELL_HEIGHT}H{x}" fill="{paper}"/>')
        if 4 in style.effects:
            grounds.append(f'<path d="M{x} {y + CELL_HEIGHT - 2}h{width * CELL_WIDTH}" stroke="{ink}"/>')
        look = f'fill="{ink}"' + ' font-weight="bold"' * (1 in style.effects) + ' opacity=".6"' * (2 in style.effects)
        if char != " ":
            # Some viewers heed only the first position of a run, so a run is ASCII without a gap, or one glyph.
            if (x, y, look) != sequel or not char.isascii():
                runs.append((y + CELL_HEIGHT - 5, look, []))
            runs[-1][2].append((x, char))
            sequel = (x + CELL_WIDTH, y, look) if char.isascii() else None
    texts = [
        f'<text x="{" ".join(str(x) for x, _ in run)}" y="{y}" {look}>'
        f"{html.escape(''.join(char for _, char in run))}</text>"
        for y, look, run in runs
    ]
    size = f'width="{COLUMNS * CELL_WIDTH + 2 * MARGIN}" height="{ROWS * CELL_HEIGHT + 2 * MARGIN}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n<rect {size} rx="8" fill="{PAPER}"/>'
    return "\n".join([head, '<g shape-rendering="crispEdges">', *grounds, "</g>", *texts, "</svg>\n"])


if __name__ == "__main__":
    (HERE / "pictures").mkdir(exist_ok=True)
    for each in PICTURES:
        (HERE / "pictures" / f"{each.name}.svg").write_text(svg(capture(each)))

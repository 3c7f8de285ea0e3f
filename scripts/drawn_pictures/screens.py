"""Mock screenshots. Each layout draws a window's body and returns its details."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from . import style
from .canvas import Canvas
from .facts import NUMBERS, Facts, Picture
from .screen_text import SCREENS

MONO = "DejaVuSansMono"
TAILS = [
    "with some text on it",
    "that presents some information",
    "with a few large words above some smaller text",
    "that has a few words written large and more information set out below them",
    "where some large text comes first, with other information arranged below it in smaller words",
    "with a simple design, in which a little large text sits above more information that is "
    "written in smaller words",
]


@dataclass
class Screen:
    canvas: Canvas
    rows: list[str]
    ink: str
    accent: str
    rng: Random

    def write(self, x: float, y: float, text: str, color: str = "", font: str = "") -> None:
        self.canvas.text((x, y), text, 4, color or self.ink, room=92 - x, anchor="lm", font=font)

    def button(self, x: float, y: float, text: str, fill: str = "", half: float = 15) -> None:
        self.canvas.shape("round", (x - half, y - 5, x + half, y + 5), fill or self.accent)
        color = "black" if fill else "white"
        self.canvas.text((x, y), text, 4, color, room=2 * half - 4)


def _login(s: Screen) -> list[str]:
    left = s.rng.randint(12, 28)
    for y, name in zip((30, 52), s.rows, strict=True):
        s.write(left, y, name)
        s.canvas.shape("round", (left, y + 4, 100 - left, y + 14), edge="gray")
    s.button(50, 82, s.rng.choice(["Log in", "Continue", "Submit"]))
    return [f"{s.rows[0].lower()} and password fields", f"a [{s.accent}] button"]


def _settings(s: Screen) -> list[str]:
    for i, name in enumerate(s.rows):
        y, on = 32 + i * 13, i == 0 or s.rng.random() < 0.5
        s.write(10, y, name)
        s.canvas.shape("round", (77, y - 3, 89, y + 3), s.accent if on else "gray")
        s.canvas.shape("round", (78 + on * 6, y - 2.2, 82 + on * 6, y + 2.2), "white")
        s.canvas.line((10, y + 6.5, 90, y + 6.5), "gray", 1)
    return [f"{NUMBERS[len(s.rows)]} toggle switches", f"[{s.ink}] labels"]


def _error(s: Screen) -> list[str]:
    s.canvas.shape("poly", (50, 27, 61, 52, 39, 52), "orange")
    s.canvas.text((50, 43), "!", 14, "black", font="DejaVuSans-Bold")
    s.canvas.text((50, 63), s.rows[0], 5, s.ink)
    s.button(s.rng.choice([50, 74]), 82, s.rows[1])
    return ["a [orange] warning triangle", f"a [{s.accent}] button"]


def _terminal(s: Screen) -> list[str]:
    color = s.rng.choice(["green", "white", "yellow"])
    for i, row in enumerate(s.rows):
        s.write(8, 29 + i * 8, row, color, MONO)
    return [f"lines of [{color}] text", "command prompts"]


def _editor(s: Screen) -> list[str]:
    s.canvas.line((14, 23, 14, 92), "gray", 1)
    for i, row in enumerate(s.rows):
        s.write(8, 29 + i * 8, str(i + 1), "gray", MONO)
        s.write(17, 29 + i * 8, row, font=MONO)
    return [f"{NUMBERS[len(s.rows)]} numbered lines of [{s.ink}] code"]


def _chat(s: Screen) -> list[str]:
    for i, row in enumerate(s.rows):
        s.button(68 if i % 2 else 32, 30 + i * 13.5, row, "" if i % 2 else "gray", 24)
    return [f"{NUMBERS[len(s.rows)]} message bubbles"]


def _sheet(s: Screen) -> list[str]:
    table = [["", "Q1", "Q2", "Q3"]]
    table += [[name, *(str(s.rng.randint(10, 480)) for _ in range(3))] for name in s.rows]
    for row, cells in enumerate(table):
        for column, cell in enumerate(cells):
            x, y = 8 + column * 21, 25 + row * 9.5
            s.canvas.shape("box", (x, y, x + 21, y + 9.5), "" if row else "gray", s.ink, 1)
            s.write(x + 1.5, y + 5, cell)
    return [f"rows of [{s.ink}] numbers", "a [gray] top row"]


def _web(s: Screen) -> list[str]:
    s.write(8, 26, "Home    About    Contact")
    color, step = s.rng.choice(["orange", "pink", "yellow"]), 86 / len(s.rows)
    for i, name in enumerate(s.rows):
        x = 8 + i * step
        s.canvas.shape("round", (x, 34, x + step - 2, 74), color)
        s.canvas.text((x + step / 2 - 1, 54), name, 5, "black", room=step - 5)
    s.button(50, 85, "Read more")
    return [f"{NUMBERS[len(s.rows)]} [{color}] tiles", "a menu", f"a [{s.accent}] button"]


def _document(s: Screen) -> list[str]:
    for i, row in enumerate(s.rows):
        s.canvas.text((10, 29 + i * 8), row, 2.3, s.ink, room=82, anchor="lm")
    return [f"{NUMBERS[len(s.rows)]} lines of [{s.ink}] text"]


def _receipt(s: Screen) -> list[str]:
    cents = [s.rng.randint(120, 890) for _ in s.rows]
    for i, (name, price) in enumerate(zip([*s.rows, "TOTAL"], [*cents, sum(cents)], strict=True)):
        s.write(14, 30 + i * 10, f"{name:<12}{price / 100:>6.2f}", font=MONO)
    y = 25 + len(cents) * 10
    s.canvas.line((12, y, 88, y), s.ink)
    return [f"{NUMBERS[len(cents)]} priced items", "a total"]


LAYOUTS = {
    "login form": _login, "settings page": _settings, "error dialog": _error,
    "terminal": _terminal, "code editor": _editor, "chat": _chat, "spreadsheet": _sheet,
    "web page": _web, "document": _document, "receipt": _receipt,
}  # fmt: skip


def _picture(kind: str, title: str, rows: list[str], rng: Random) -> Picture:
    paper = kind in ("document", "receipt")
    dark = kind == "terminal" or (not paper and rng.random() < 0.3)
    ground, ink = ("black", "white") if dark else (rng.choice(["white", "white", "beige"]), "black")
    accent = rng.choice(style.DARK[:4])
    tall = paper or (kind in ("chat", "settings page", "login form") and rng.random() < 0.6)
    size = style.portrait(rng) if tall else style.landscape(rng)
    canvas = Canvas(size, ground, rng.choice(style.BODY_FONTS))
    banner = not paper and rng.random() < 0.55
    if banner:
        canvas.shape("box", (0, 0, 100, 21), accent)
    canvas.shape("box", (0, 0, 100, 5), "gray")
    for x in (91, 94, 97):
        canvas.shape("box", (x - 0.8, 1.6, x + 0.8, 3.4), edge="black", width=1)
    x, anchor = rng.choice([(50, "mm"), (8, "lm")])
    heading = "white" if banner or dark else accent
    font = rng.choice(style.TITLE_FONTS[:1] * 3 + style.TITLE_FONTS)
    canvas.text((x, 13), title, rng.uniform(7, 9), heading, anchor=anchor, font=font)
    details = LAYOUTS[kind](Screen(canvas, rows, ink, accent, rng))
    details.append(f"a [{accent}] banner" if banner else f"a large [{heading}] heading")
    details.append("a [gray] window bar")
    return canvas.finish(), Facts(
        [f"a screenshot of a [{ground}] {kind}"], details, "",
        general=["a display", "a digital display", "a picture"],
        simple=["a screenshot"],
        tails=TAILS,
        quote=title,
        links=("titled", "headed"),
    )  # fmt: skip


def pictures(rng: Random) -> Iterator[Picture]:
    for kind, screens in SCREENS.items():
        for title, rows in screens.items():
            yield _picture(kind, title, rows.split("|"), rng)

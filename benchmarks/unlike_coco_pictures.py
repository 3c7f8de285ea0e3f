"""Draw 30 evaluation pictures unlike COCO: screenshots, charts, drawings and signs.

    python -m benchmarks.unlike_coco_pictures OUT

OUT/texts.json maps each file name to all the text in that picture, one piece a line.
They were designed independently of the drawn training pictures; never train on them.
"""

import argparse
import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFilter, ImageFont

Box = tuple[float, float, float, float]  # Left, top, right, bottom.

SANS, BOLD, MONO, SERIF = "Sans", "Sans-Bold", "SansMono", "Serif-Bold"
INK, MUTED, RULE, BLUE = "#202124", "#6b7280", "#d5d9df", "#1a66d9"
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
OVERSAMPLING = 2  # Pillow draws shapes without anti-aliasing.


class Canvas:
    """A picture that remembers the text written on it."""

    def __init__(self, background: str, size: tuple[int, int] = (960, 640)) -> None:
        self.image = Image.new("RGB", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), background)
        self.draw = ImageDraw.Draw(self.image)
        self.texts: list[str] = []

    def box(self, box: Box, fill: str | None, radius: int = 0, edge: str | None = None) -> None:
        self.draw.rounded_rectangle(scaled(box), radius * OVERSAMPLING, fill, edge, 4)

    def oval(self, box: Box, fill: str | None, edge: str | None = None) -> None:
        self.draw.ellipse(scaled(box), fill, edge, 6)

    def disc(self, x: float, y: float, radius: float, fill: str, edge: str | None = None) -> None:
        self.oval((x - radius, y - radius, x + radius, y + radius), fill, edge)

    def shape(self, corners: Sequence[float], fill: str, edge: str | None = None) -> None:
        self.draw.polygon(scaled(corners), fill, edge, 6)

    def line(self, points: Sequence[float], colour: str = INK, width: int = 3) -> None:
        self.draw.line(scaled(points), colour, width * OVERSAMPLING, "curve")

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: int = 18,
        colour: str = INK,
        face: str = SANS,
        anchor: str = "lm",
    ) -> None:
        font = ImageFont.truetype(FONTS / f"DejaVu{face}.ttf", size * OVERSAMPLING)
        self.draw.text((x * OVERSAMPLING, y * OVERSAMPLING), text, colour, font, anchor)
        self.texts.append(text.strip())

    def centre(
        self, x: float, y: float, text: str, size: int, colour: str = INK, face: str = BOLD
    ) -> None:
        self.write(x, y, text, size, colour, face, "mm")

    def button(self, box: Box, label: str, fill: str = BLUE, colour: str = "white") -> None:
        self.box(box, fill, 8)
        self.centre((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, label, 18, colour)

    def finished(self) -> Image.Image:
        return self.image.reduce(OVERSAMPLING)


def scaled(coordinates: Sequence[float]) -> list[float]:
    return [value * OVERSAMPLING for value in coordinates]


# Screenshots


def window(title: str, background: str = "white") -> Canvas:
    c = Canvas(background)
    c.box((0, 0, 960, 38), "#e4e5e8")
    for i, colour in enumerate(["#ff5f57", "#febc2e", "#28c840"]):
        c.disc(22 + 22 * i, 19, 7, colour)
    c.centre(480, 19, title, 15, INK, SANS)
    return c


def inbox() -> Canvas:
    c = window("Mail")
    c.box((0, 38, 190, 640), "#f1f4f9")
    c.button((20, 60, 170, 104), "Compose")
    for i, folder in enumerate(["Inbox", "Starred", "Sent", "Drafts", "Archive"]):
        c.write(30, 145 + 42 * i, folder, face=SANS if i else BOLD)
    mails = [
        ("Priya Nair", "Agenda for Thursday", "09:41"),
        ("City Library", "Your books are due soon", "08:15"),
        ("Tom Becker", "Photos from the hike", "Mon"),
        ("Northline Rail", "Booking confirmed", "Mon"),
        ("Ana Sousa", "Re: kitchen quote", "Sun"),
        ("Dental Care", "Appointment reminder", "Fri"),
        ("Payroll", "March payslip", "Fri"),
    ]
    for i, (sender, subject, time) in enumerate(mails):
        y = 82 + 82 * i
        c.disc(230, y, 20, ["#e57373", "#64b5f6", "#81c784"][i % 3])
        c.write(268, y - 12, sender, face=BOLD)
        c.write(268, y + 14, subject, 17, MUTED)
        c.write(930, y, time, 15, MUTED, anchor="rm")
        c.line((200, y + 41, 950, y + 41), RULE, 1)
    return c


def terminal() -> Canvas:
    c = window("bash", "#15171c")
    lines = [
        "$ git pull",
        "Already up to date.",
        "$ make test",
        "Compiling parser.c",
        "Compiling main.c",
        "Running 42 tests",
        "FAILED test_empty_input",
        "41 passed, 1 failed",
        "make: *** [test] Error 1",
    ]
    for i, line in enumerate(lines):
        colour = {"$": "#7ee787", "F": "#ff7b72"}.get(line[0], "#d8dee9")
        c.write(20, 72 + 36 * i, line, 22, colour, MONO)
    c.box((20, 384, 33, 410), "#d8dee9")
    return c


def code_editor() -> Canvas:
    c = window("invoice.py", "#272b35")
    c.box((0, 38, 190, 640), "#1e2129")
    for i, name in enumerate(["EXPLORER", "customer.py", "invoice.py", "README.md"]):
        c.write(20, 66 + 32 * i, name, 16, "#aab2c0")
    code = [
        ("from decimal import Decimal", "#c792ea"),
        ("# Prices exclude tax", "#7f8c98"),
        ("def total(items, rate):", "#82aaff"),
        ("    amount = Decimal(0)", "#e5e9f0"),
        ("    for item in items:", "#c792ea"),
        ("        amount += item.price", "#e5e9f0"),
        ("    return amount * (1 + rate)", "#ffcb6b"),
    ]
    for i, (line, colour) in enumerate(code):
        c.write(210, 76 + 36 * i, str(i + 1), 18, MUTED, MONO)
        c.write(252, 76 + 36 * i, line, 21, colour, MONO)
    c.box((0, 612, 960, 640), BLUE)
    c.write(850, 626, "Python", 15, "white")
    return c


def spreadsheet() -> Canvas:
    c = window("Household budget")
    c.box((0, 38, 960, 84), "#1e7145")
    for i, menu in enumerate(["File", "Home", "Insert", "Formulas", "Data"]):
        c.write(24 + 115 * i, 61, menu, 17, "white")
    c.box((0, 84, 960, 126), "#eef0f2")
    rows = [
        ("A", "B", "C", "D"),
        ("Item", "April", "May", "June"),
        ("Rent", "950", "950", "950"),
        ("Groceries", "312", "287", "340"),
        ("Transport", "64", "71", "58"),
        ("Heating", "88", "52", "20"),
        ("Total", "1414", "1360", "1368"),
    ]
    for row in range(13):
        c.line((0, 126 + 42 * row, 960, 126 + 42 * row), RULE, 1)
        if row:
            c.centre(25, 105 + 42 * row, str(row), 15, MUTED, SANS)
    for column, cells in enumerate(zip(*rows, strict=True)):
        c.line((50 + 228 * column, 84, 50 + 228 * column, 640), RULE, 1)
        for row, cell in enumerate(cells):
            c.write(64 + 228 * column, 105 + 42 * row, cell, face=BOLD if row in (1, 6) else SANS)
    c.box((506, 210, 734, 252), None, edge="#1e7145")
    return c


def chat() -> Canvas:
    c = Canvas("white", (420, 860))
    c.box((0, 0, 420, 110), "#f4f4f6")
    c.write(26, 24, "18:07", 16, face=BOLD)
    c.box((366, 16, 398, 31), INK, 4)
    c.centre(210, 76, "Marta", 21)
    messages = ["Are you still at work?", "Just leaving now", "Can you get some bread?"]
    for i, message in enumerate([*messages, "Sure, anything else?", "No, see you soon!"]):
        left, fill, ink = (134, BLUE, "white") if i % 2 else (16, "#e8e8ec", INK)
        c.box((left, 140 + 80 * i, left + 270, 196 + 80 * i), fill, 24)
        c.write(left + 18, 168 + 80 * i, message, 18, ink)
    c.box((16, 786, 350, 832), None, 22, RULE)
    c.write(36, 809, "Message", 18, MUTED)
    c.disc(382, 809, 22, BLUE)
    return c


def sign_in() -> Canvas:
    c = window("harbourbank.example/login", "#e9f0fa")
    c.box((290, 90, 670, 590), "white", 14, RULE)
    c.centre(480, 150, "Welcome back", 30)
    for y, label in [(220, "Email address"), (325, "Password")]:
        c.write(325, y, label, 16, MUTED)
        c.box((325, y + 18, 635, y + 66), None, 6, RULE)
    c.button((325, 440, 635, 492), "Sign in")
    c.centre(480, 535, "Forgot your password?", 16, BLUE, SANS)
    return c


def error_dialog() -> Canvas:
    c = Canvas("#2b6c8f")
    c.box((0, 596, 960, 640), "#1b2430")
    for i, name in enumerate(["Documents", "Pictures", "Projects"]):
        c.box((36, 30 + 105 * i, 100, 80 + 105 * i), "#f6c852", 5)
        c.centre(68, 98 + 105 * i, name, 14, "white", SANS)
    c.box((220, 180, 800, 430), "#f7f7f7", 8, MUTED)
    c.write(244, 208, "Backup failed", 20, face=BOLD)
    c.disc(285, 290, 32, "#d93025")
    c.line((272, 277, 298, 303), "white", 6)
    c.line((298, 277, 272, 303), "white", 6)
    c.write(340, 275, "There is not enough space on the disk.", 20)
    c.write(340, 308, "Free 2.4 GB and try again.", 20)
    c.button((510, 365, 635, 408), "Retry")
    c.button((652, 365, 777, 408), "Cancel", RULE, INK)
    return c


def weather_app() -> Canvas:
    c = Canvas("#3f8fdc", (420, 860))
    c.centre(210, 90, "Lisbon", 38, "white", SANS)
    c.disc(210, 195, 52, "#ffd54a")
    c.centre(210, 315, "24°", 84, "white", SANS)
    c.centre(210, 385, "Mostly sunny", 22, "white", SANS)
    c.box((20, 440, 400, 820), "#2f76bd", 18)
    days = {"Tuesday": 25, "Wednesday": 22, "Thursday": 19, "Friday": 21, "Saturday": 26}
    for i, (day, degrees) in enumerate(days.items()):
        c.write(42, 486 + 72 * i, day, 21, "white")
        c.disc(250, 486 + 72 * i, 15, "#ffd54a" if degrees > 21 else "#dfe7ef")
        c.write(330, 486 + 72 * i, f"{degrees}°", 21, "white")
    return c


# Charts


def bars(axes: Axes) -> None:
    axes.bar(["Bergen", "Dublin", "Milan", "Madrid", "Cairo"], [2250, 760, 920, 420, 25])
    axes.set(title="Annual rainfall by city", ylabel="Millimetres")


def lines(axes: Axes) -> None:
    years = range(2018, 2025)
    axes.plot(years, [12, 15, 21, 30, 44, 57, 71], "o-", label="Solar")
    axes.plot(years, [80, 74, 61, 63, 52, 41, 33], "s-", label="Coal")
    axes.set(title="Electricity generation", xlabel="Year", ylabel="TWh")
    axes.legend()


def pie(axes: Axes) -> None:
    axes.pie([41, 27, 19, 13], labels=["Car", "Train", "Bicycle", "Walking"], autopct="%.0f%%")
    axes.set(title="How staff get to work")


def scatter(axes: Axes) -> None:
    random = np.random.default_rng(1)
    area = random.uniform(30, 180, 90)
    axes.scatter(area, 3.1 * area + random.normal(60, 45, 90), alpha=0.7)
    axes.set(title="House price against floor area", xlabel="Square metres", ylabel="Price")


def histogram(axes: Axes) -> None:
    axes.hist(np.random.default_rng(2).gamma(22, 11.5, 2000), 30, color="teal", edgecolor="white")
    axes.set(title="Marathon finishing times", xlabel="Minutes", ylabel="Runners")


def heatmap(axes: Axes) -> None:
    visitors = np.random.default_rng(3).poisson(np.outer([3, 4, 4, 5, 8], [2, 5, 9, 6, 7, 3]))
    axes.figure.colorbar(axes.imshow(visitors, cmap="YlOrRd", aspect="auto"))
    axes.set_xticks(range(6), [f"{hour}:00" for hour in range(8, 20, 2)])
    axes.set_yticks(range(5), ["Mon", "Tue", "Wed", "Thu", "Fri"])
    axes.set(title="Museum visitors by hour")


def horizontal_bars(axes: Axes) -> None:
    genres = ["Poetry", "History", "Biography", "Fantasy", "Crime"]
    axes.bar_label(axes.barh(genres, [120, 340, 410, 690, 880], color="#b388eb"), padding=3)
    axes.set(title="Library loans by genre", xlabel="Loans", xlim=(0, 1000))


def box_plot(axes: Axes) -> None:
    heights = np.random.default_rng(4).normal([14, 19, 24], [2, 3, 2.5], (60, 3))
    axes.boxplot(heights, tick_labels=["Control", "Compost", "Fertiliser"], patch_artist=True)
    axes.set(title="Seedling height after six weeks", ylabel="Centimetres")


def render_chart(plot: Callable[[Axes], None], style: str) -> tuple[Image.Image, list[str]]:
    with matplotlib.style.context(["default", style]):
        figure = Figure((7.2, 4.8), dpi=125, layout="constrained")
        plot(figure.add_subplot())
        png = io.BytesIO()
        figure.savefig(png, format="png")
        unseen = {label for axes in figure.axes for label in labels_out_of_view(axes)}
        shown = [text for text in figure.findobj(Text) if text.get_visible() and text not in unseen]
        image = Image.open(png).convert("RGB")
    return image, [text.get_text() for text in shown if text.get_text()]


def labels_out_of_view(axes: Axes) -> list[Text]:
    """Matplotlib keeps labels for ticks beyond the limits, without drawing them."""
    return [
        tick_label
        for axis in (axes.xaxis, axes.yaxis)
        for tick in axis.majorTicks
        if not min(axis.get_view_interval()) <= tick.get_loc() <= max(axis.get_view_interval())
        for tick_label in (tick.label1, tick.label2)
    ]


# Drawings


def lighthouse() -> Canvas:
    c = Canvas("#14234b")
    for x, y in np.random.default_rng(5).uniform((0, 0), (960, 400), (50, 2)):
        c.disc(x, y, 2, "white")
    c.disc(130, 110, 48, "#f5f0d0")
    c.box((0, 480, 960, 640), "#1d4e7a")
    c.shape((400, 150, 960, 50, 960, 260), "#f7e58b")
    c.oval((200, 490, 600, 660), "#4a4a52")
    for i in range(5):
        top, half = 185 + 66 * i, 40 + 7 * i
        corners = (400 - half, top, 400 + half, top, 407 + half, top + 66, 393 - half, top + 66)
        c.shape(corners, "white" if i % 2 else "#d23c3c")
    c.box((368, 125, 432, 185), "#ffe14d", edge=INK)
    c.shape((352, 125, 400, 78, 448, 125), "#d23c3c")
    c.box((384, 462, 416, 515), INK, 6)
    return c


def owl() -> Canvas:
    c = Canvas("#fbf1dc", (720, 720))
    c.line((40, 610, 680, 580), "#6b4423", 30)
    for side in (-1, 1):
        c.shape((360 + 140 * side, 90, 360 + 145 * side, 280, 360 + 30 * side, 180), "#8a5a33")
    c.oval((190, 140, 530, 590), "#8a5a33", INK)
    c.oval((265, 360, 455, 575), "#e3c59b")
    for side in (-1, 1):
        c.oval((325 + 155 * side, 330, 395 + 155 * side, 540), "#65401f", INK)
        c.disc(360 + 68 * side, 275, 64, "white", INK)
        c.disc(360 + 62 * side, 278, 26, INK)
        c.oval((332 + 52 * side, 570, 388 + 52 * side, 606), "#f29f1f", INK)
    c.shape((336, 325, 384, 325, 360, 378), "#f29f1f", INK)
    return c


def snowman() -> Canvas:
    c = Canvas("#b9dcf2", (720, 720))
    c.oval((-200, 560, 920, 900), "white")
    for x, y in np.random.default_rng(6).uniform(0, 720, (70, 2)):
        c.disc(x, y, 4, "white")
    c.line((140, 280, 270, 360, 450, 360, 590, 290), "#6b4423", 8)
    for y, radius in [(535, 135), (360, 102), (215, 74)]:
        c.disc(360, y, radius, "white", "#8aa4b8")
    for x, y in [(334, 198), (386, 198), (360, 345), (360, 390), (360, 480)]:
        c.disc(x, y, 9, INK)
    c.shape((358, 212, 358, 236, 440, 230), "#f57c1f")
    c.line((296, 280, 410, 284, 428, 370), "#d23c3c", 24)
    c.box((308, 62, 412, 152), INK)
    c.box((275, 144, 445, 162), INK, 6)
    return c


def bicycle_sketch() -> Canvas:
    c = Canvas("#fdfcf7")
    for hub in (260, 700):
        c.oval((hub - 145, 265, hub + 145, 555), None, INK)
        for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False):
            c.line((hub, 410, hub + 143 * np.cos(angle), 410 + 143 * np.sin(angle)), MUTED, 1)
    c.line((390, 220, 260, 410, 460, 420, 640, 215, 390, 220, 460, 420, 495, 475), width=5)
    c.line((700, 410, 620, 145, 560, 135), width=5)
    c.line((390, 220, 378, 180), width=5)
    c.oval((330, 162, 435, 186), INK)
    c.oval((428, 388, 492, 452), None, INK)
    c.line((475, 475, 520, 475), width=7)
    return c


def balloon() -> Canvas:
    c = Canvas("#cdeaf7", (720, 720))
    c.oval((-200, 610, 450, 900), "#7cb85c")
    c.oval((250, 630, 950, 920), "#5a9e45")
    for x, y in [(90, 170), (600, 420), (130, 470)]:
        c.oval((x - 70, y - 20, x + 70, y + 25), "white")
        c.disc(x, y - 18, 34, "white")
    c.shape((215, 315, 505, 315, 400, 460, 320, 460), "#e4453a")
    for half, colour in [(175, "#e4453a"), (120, "#ffc93c"), (55, "#2f7fd1")]:
        c.oval((360 - half, 50, 360 + half, 405), colour)
    c.line((322, 460, 332, 520, 388, 520, 398, 460), width=2)
    c.box((324, 515, 396, 570), "#9a6734", 8, INK)
    return c


def flowchart() -> Canvas:
    c = Canvas("white")
    for y in (110, 340, 490):
        c.line((380, y - 20, 380, y + 40))
        c.shape((370, y + 30, 390, y + 30, 380, y + 48), INK)
    c.line((530, 250, 660, 250))
    c.shape((652, 240, 652, 260, 670, 250), INK)
    c.shape((380, 158, 545, 250, 380, 342, 215, 250), "#fff2c4", INK)
    c.centre(380, 250, "In stock?", 22)
    c.button((270, 40, 490, 105), "Order received", "#cfe8cf", INK)
    c.button((670, 215, 900, 285), "Notify customer", "#f6d0cd", INK)
    c.button((270, 388, 490, 470), "Pack items", "#d3e3fa", INK)
    c.button((270, 538, 490, 603), "Ship parcel", "#cfe8cf", INK)
    c.write(585, 230, "No")
    c.write(398, 356, "Yes")
    return c


def floor_plan() -> Canvas:
    c = Canvas("#fafafa")
    rooms: dict[str, Box] = {
        "Living room": (80, 70, 520, 380),
        "Bedroom": (520, 70, 880, 380),
        "Kitchen": (80, 380, 400, 580),
        "Hall": (400, 380, 640, 580),
        "Bathroom": (640, 380, 880, 580),
    }
    for name, (left, top, right, bottom) in rooms.items():
        c.line((left, top, right, top, right, bottom, left, bottom, left, top), width=8)
        c.centre((left + right) / 2, (top + bottom) / 2 + 20, name, 22, INK, SANS)
    for x, y in [(210, 380), (430, 380), (550, 380), (490, 580)]:
        c.line((x, y, x + 60, y), "#fafafa", 10)
        c.line((x, y, x + 38, y - 46), width=2)
    for furniture in [(130, 90, 340, 155), (740, 85, 865, 220), (720, 395, 865, 455)]:
        c.box(furniture, "#e6e6e6", 10, MUTED)
    return c


# Signs


def outdoors() -> Canvas:
    c = Canvas("#a9cdec")
    for x, y, radius in np.random.default_rng(7).uniform((0, 440, 40), (960, 500, 95), (26, 3)):
        c.disc(x, y, radius, "#3f6d3a" if radius > 65 else "#56854a")
    c.box((0, 510, 960, 640), "#77787a")
    c.image.paste(c.image.filter(ImageFilter.BoxBlur(12)))
    return c


def brick_wall() -> Canvas:
    c = Canvas("#c9bfb2")
    random = np.random.default_rng(8)
    for row in range(16):
        for left in range(-55 * (row % 2), 960, 110):
            shade = str(random.choice(["#9c4a34", "#a85640", "#8c4230"]))
            c.box((left, 40 * row, left + 104, 40 * row + 34), shade)
    return c


def road_directions() -> Canvas:
    c = outdoors()
    for x in (270, 690):
        c.line((x, 380, x, 620), "#a4a8ad", 16)
    c.box((170, 90, 790, 400), "#0b6b3a", 18)
    c.box((184, 104, 776, 386), None, 12, "white")
    for i, (place, distance) in enumerate([("Airport", 4), ("Easton", 12), ("Millbrook", 27)]):
        c.write(220, 160 + 86 * i, place, 54, "white", BOLD)
        c.write(740, 160 + 86 * i, str(distance), 54, "white", BOLD, "rm")
    return c


def flood_warning() -> Canvas:
    c = outdoors()
    c.line((480, 400, 480, 630), "#a4a8ad", 16)
    c.shape((480, 20, 720, 260, 480, 500, 240, 260), "#f9c80e", INK)
    for i, word in enumerate(["ROAD", "MAY", "FLOOD"]):
        c.centre(480, 190 + 66 * i, word, 58)
    return c


def shop_front() -> Canvas:
    c = brick_wall()
    c.box((110, 70, 850, 240), "#1f3d36", 8, "#d9b866")
    c.centre(480, 135, "Holloway Books", 66, "#ecd28a", SERIF)
    c.centre(480, 202, "Rare and second-hand", 28, "#ecd28a", SANS)
    for left, right in [(130, 590), (630, 830)]:
        c.box((left, 280, right, 640), "#1f3d36")
        c.box((left + 18, 298, right - 18, 590), "#7f99a3")
    return c


def chalkboard() -> Canvas:
    c = brick_wall()
    c.box((240, 40, 720, 610), "#8a6238", 6)
    c.box((262, 62, 698, 588), "#252b29")
    c.centre(480, 130, "Today's Lunch", 44, "#f7e9a0", SERIF)
    menu = {"Tomato soup": 5, "Mushroom pie": 9, "Greek salad": 7, "Apple cake": 4}
    for i, (dish, price) in enumerate(menu.items()):
        c.write(295, 240 + 88 * i, dish, 33, "white")
        c.write(665, 240 + 88 * i, f"£{price}", 33, "white", anchor="rm")
    return c


def fire_door() -> Canvas:
    c = Canvas("#d8d4c8")
    c.box((190, -20, 770, 660), "#8b9299", edge=INK)
    c.box((220, 520, 740, 550), "#d5d8db", 10, MUTED)
    c.disc(480, 250, 190, "#1450a3", "white")
    for i, words in enumerate(["Fire door", "keep", "shut"]):
        c.centre(480, 185 + 72 * i, words, 56, "white")
    return c


def neon() -> Canvas:
    c = Canvas("#120d1c")
    for is_glow in (True, False):
        c.texts.clear()
        c.box((150, 140, 810, 500), None, 60, "#5ad7ff")
        c.centre(480, 275, "KARAOKE", 104, "#ff5fb0" if is_glow else "#ffc9e5")
        c.centre(480, 405, "every night", 58, "#5ad7ff", SANS)
        if is_glow:
            c.image.paste(c.image.filter(ImageFilter.GaussianBlur(22)))
    return c


def trail_post() -> Canvas:
    c = outdoors()
    c.box((455, 70, 505, 630), "#5d4126")
    c.shape((220, 120, 730, 120, 800, 175, 730, 230, 220, 230), "#96693a", "#4a321c")
    c.shape((740, 260, 230, 260, 160, 315, 230, 370, 740, 370), "#96693a", "#4a321c")
    c.centre(490, 175, "Waterfall 2 km", 50, "#fff6e0", SERIF)
    c.centre(470, 315, "Campsite 5 km", 50, "#fff6e0", SERIF)
    return c


def photographed(image: Image.Image, seed: int) -> Image.Image:
    """Add a camera's slant, uneven light and grain."""
    random = np.random.default_rng(seed)
    width, height = image.size
    corners = np.array([(0, 0), (0, height), (width, height), (width, 0)])
    inset = corners - np.sign(corners - 1) * random.uniform(0, 45, (4, 2))
    quad = inset.ravel().tolist()
    slanted = image.transform(image.size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)
    left, right = random.permutation([0.8, 1.05])
    light = np.linspace(left, right, width)[:, np.newaxis]
    pixels = np.asarray(slanted) * light + random.normal(0, 4, (height, width, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


SCREENSHOTS = [inbox, terminal, code_editor, spreadsheet, chat, sign_in, error_dialog, weather_app]
CHART_STYLES = {
    bars: "default",
    lines: "ggplot",
    pie: "default",
    scatter: "bmh",
    histogram: "seaborn-v0_8-whitegrid",
    heatmap: "default",
    horizontal_bars: "dark_background",
    box_plot: "ggplot",
}
DRAWINGS = [lighthouse, owl, snowman, bicycle_sketch, balloon, flowchart, floor_plan]
SIGNS = [road_directions, flood_warning, shop_front, chalkboard, fire_door, neon, trail_post]


def draw_all(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    texts: dict[str, str] = {}

    def save(name: str, image: Image.Image, pieces: list[str]) -> None:
        image.save(out / name, quality=90)
        texts[name] = "\n".join(pieces)

    for kind, painters in [("screenshot", SCREENSHOTS), ("drawing", DRAWINGS)]:
        for paint in painters:
            canvas = paint()
            save(f"{kind}_{paint.__name__}.png", canvas.finished(), canvas.texts)
    for plot, style in CHART_STYLES.items():
        save(f"chart_{plot.__name__}.png", *render_chart(plot, style))
    for seed, paint in enumerate(SIGNS):
        canvas = paint()
        save(f"sign_{paint.__name__}.jpg", photographed(canvas.finished(), seed), canvas.texts)
    listing = json.dumps(texts, indent=2, ensure_ascii=False, sort_keys=True)
    (out / "texts.json").write_text(listing + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw 30 evaluation pictures unlike COCO.")
    parser.add_argument("out", type=Path, help="folder for the pictures and texts.json")
    draw_all(parser.parse_args().out)


if __name__ == "__main__":
    main()

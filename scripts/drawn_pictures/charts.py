"""Titled charts of made-up data."""

from collections.abc import Iterator
from itertools import accumulate
from random import Random

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.style import context
from PIL import Image

from . import style
from .facts import NUMBERS, Facts, Picture
from .style import COLORS

# Each title maps to its category, series or axis names.
CHARTS = {
    "bar chart": {
        "Monthly Rainfall": "Jan Feb Mar Apr May", "Books Borrowed": "Mon Tue Wed Thu Fri Sat",
        "Sales by Region": "North South East West", "Favorite Pets": "Cats Dogs Fish",
        "Goals per Season": "2018 2019 2020 2021 2022 2023 2024",
    },
    "horizontal bar chart": {
        "Top Languages": "Hindi French Thai Dutch Greek", "Club Members": "Chess Art Drama Choir",
    },
    "line chart": {
        "Website Traffic": "Visits", "River Levels": "Upper Lower", "Fuel Prices": "Diesel Gas",
        "Plant Growth Over Time": "Fern", "Weekly Downloads": "Phone Desktop",
    },
    "area chart": {"Solar Output": "Energy", "Storage Used": "Gigabytes"},
    "pie chart": {
        "Household Budget": "Rent Food Travel Savings", "Survey Answers": "Yes No Unsure",
        "How We Commute": "Bus Car Bike Train Walk", "Land Use": "Farms Forest Towns",
    },
    "donut chart": {"Energy Sources": "Wind Sun Coal Hydro"},
    "scatter plot": {
        "Height and Weight": "Height Weight", "Price Versus Area": "Area Price",
        "Study Time and Scores": "Hours Score",
    },
    "histogram": {"Age Distribution": "Age", "Delivery Times": "Minutes", "Exam Marks": "Points"},
    "heat map": {"Busy Hours": "Hour Day", "Soil Moisture": "Column Row", "Sensor Grid": "X Y"},
}  # fmt: skip
TAILS = [
    "with data and some text",
    "that presents some information",
    "that sets out some data below a few words",
    "with a few words above some data that is laid out visually",
    "that presents information visually, with some text above it to say what the data is about",
    "in which some data is laid out so that it can be compared, with a few words written above it",
]


def _series(ax: Axes, kind: str, names: list[str], colors: list[str], rng: Random) -> list[str]:
    details = []
    slope = rng.choice([-3, 3])
    for name, color in zip(names, colors, strict=False):
        slope = -slope
        values = list(accumulate((slope + rng.uniform(-5, 5) for _ in range(13)), initial=90))
        marker = rng.choice(["", "o", "s"])
        ax.plot(values, color=COLORS[color], linewidth=3, marker=marker, label=name)
        if kind == "area chart":
            ax.fill_between(range(14), values, color=COLORS[color], alpha=0.85)
        trend = "rising" if values[-1] > values[0] else "falling"
        details.append(f"a {trend} [{color}] {'area' if kind == 'area chart' else 'line'}")
    ax.set_xlabel(rng.choice(["Week", "Day"]))
    if len(names) > 1:
        ax.legend()
        return [" alongside ".join(details)]
    ax.set_ylabel(names[0])
    return details


def _plot(ax: Axes, kind: str, names: list[str], rng: Random) -> list[str]:
    """Draw the data and return the details that describe it."""
    colors = rng.sample(style.VIVID, 5)
    color, count = colors[0], NUMBERS[len(names)]
    values = [rng.randint(20, 95) for _ in names]
    if "bar" in kind:
        draw = ax.barh if "horizontal" in kind else ax.bar
        draw(names, values, rng.uniform(0.5, 0.85), color=COLORS[color])
        return [f"{count} [{color}] bars"]
    if kind in ("line chart", "area chart"):
        return _series(ax, kind, names, colors, rng)
    if kind in ("pie chart", "donut chart"):
        values[0] = 130
        wedges = {"width": 0.45 if kind == "donut chart" else 1, "edgecolor": "white"}
        fills = [COLORS[c] for c in colors]
        ax.pie(values, labels=names, colors=fills, wedgeprops=wedges, startangle=rng.randrange(360))
        return [f"one large [{color}] slice", f"{NUMBERS[len(names) - 1]} smaller ones"]
    ax.set(xlabel=names[0], ylabel=names[1] if len(names) > 1 else "Count")
    if kind == "scatter plot":
        xs = [rng.uniform(20, 90) for _ in range(rng.randint(30, 90))]
        ax.scatter(xs, [x + rng.gauss(10, 9) for x in xs], s=45, color=COLORS[color])
        return [f"[{color}] dots trending upward"]
    if kind == "histogram":
        samples = [rng.gauss(45, 10) for _ in range(600)]
        ax.hist(samples, rng.randint(10, 22), color=COLORS[color], edgecolor="white")
        return [f"[{color}] bars peaking near the middle"]
    shades = LinearSegmentedColormap.from_list("shades", ["white", COLORS[color]])
    cells = [[rng.random() for _ in range(9)] for _ in range(rng.randint(5, 8))]
    ax.figure.colorbar(ax.imshow(cells, cmap=shades, aspect="auto"), ax=ax)
    return [f"a grid of shaded [{color}] cells", "a scale"]


def _picture(kind: str, title: str, names: list[str], rng: Random) -> Picture:
    ground = rng.choice(["white", "white", "white", "beige", "black"])
    ink = "white" if ground == "black" else "black"
    settings = {
        "font.family": rng.choice(["DejaVu Sans", "DejaVu Serif", "STIXGeneral"]),
        "font.size": rng.randint(11, 14),
        "figure.facecolor": COLORS[ground],
        "axes.facecolor": COLORS[ground],
        "axes.grid": kind != "heat map" and rng.random() < 0.4,
        "axes.axisbelow": True,
    }
    width, height = style.landscape(rng)
    with context(["default", "dark_background" if ground == "black" else {}, settings]):
        figure = Figure((width / 100, height / 100), dpi=100, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        details = _plot(figure.add_subplot(), kind, names, rng)
        figure.suptitle(title, size=rng.randint(22, 30), weight=rng.choice(["bold", "normal"]))
        canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"), Facts(
        [f"a {kind}"], [*details, f"[{ink}] labels"], ground,
        general=["a display", "a picture", "a simple display"],
        simple=["a chart", "a simple chart"],
        tails=TAILS,
        quote=title,
    )  # fmt: skip


def pictures(rng: Random) -> Iterator[Picture]:
    for kind, charts in CHARTS.items():
        for title, names in charts.items():
            yield _picture(kind, title, names.split(), rng)

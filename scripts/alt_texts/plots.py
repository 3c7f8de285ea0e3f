"""Charts of shapes that the real ones lack, for the probe of kinds alone. They have no captions."""

import random
import textwrap
from pathlib import Path

from matplotlib import colormaps
from matplotlib.figure import Figure

from scripts.alt_texts.words import LISTS

_COUNTS = {"bar chart": 16, "line chart": 7, "pie chart": 7}


def draw_plots(folder: Path) -> dict[str, str]:
    """Each file's name and genre."""
    chance, drawn = random.Random(0), {}
    for genre, count in _COUNTS.items():
        for number in range(count):
            name = f"extra/plot-{genre.split()[0]}-{number}.png"
            _plot(genre, chance).savefig(folder / name, dpi=90)
            drawn[name] = genre
    return drawn


def _plot(genre: str, chance: random.Random) -> Figure:
    title, subtitle, _ = chance.choice(LISTS["findings"]).split("|")
    width = chance.uniform(3.2, 7)
    figure = Figure((width, chance.uniform(3.5, 5.5)))
    axes = figure.add_axes((0.25, 0.14, 0.7, 0.58))
    heading = textwrap.fill(title, int(width * 10))
    figure.text(0.02, 0.97, heading, va="top", weight="bold", size=11)
    figure.text(0.02, 0.79, subtitle, style="italic", color="grey", size=9)
    figure.text(0.02, 0.02, f"Source: {chance.choice(LISTS['sources'])}", color="grey", size=8)
    names = chance.sample(LISTS["countries"], chance.randint(3, 9))
    palette = colormaps[chance.choice(("tab10", "Set2", "tab20b", "Dark2", "tab20c"))].colors
    first, ends = chance.randrange(5), [0] * len(names)
    groups = chance.choice(LISTS["groups"]).split("|")[: chance.randint(1, 3)]
    for at, group in enumerate(groups[: 1 if genre == "pie chart" else None]):
        values = [chance.randint(12, 60) for _ in names]
        style = {"color": palette[first + at], "label": group}
        if genre == "pie chart":
            ring = {"width": chance.choice((1, 1, 0.45))}
            axes.pie(values, labels=names, colors=palette, autopct="%d%%", wedgeprops=ring)
        elif genre == "line chart":
            axes.plot(range(2008, 2008 + len(names)), values, "o-", **style)
            for year, value in enumerate(values, 2008):
                axes.annotate(value, (year, value + 1.5), size=8)
        else:
            is_upright = len(names) < 5
            draw, base = (axes.bar, "bottom") if is_upright else (axes.barh, "left")
            axes.bar_label(draw(names, values, **{base: ends}, **style), label_type="center")
            (axes.yaxis if is_upright else axes.xaxis).set_visible(False)
            ends = [end + value for end, value in zip(ends, values, strict=True)]
    axes.spines[:].set_visible(False)
    if len(groups) > 1 and genre != "pie chart":
        axes.legend(ncols=3, frameon=False, fontsize=8, loc=(0, 1))
    return figure

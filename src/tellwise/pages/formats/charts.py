"""Office's own charts and SmartArt, which hold no picture, in the words that they print."""

import re
from collections.abc import Iterable

from tellwise.pages.formats.xml import Node

_LONGEST = 125
_PLOTS = {
    "area": "area chart",
    "bar": "bar chart",
    "bubble": "bubble chart",
    "doughnut": "doughnut chart",
    "line": "line chart",
    "ofPie": "pie chart",
    "pie": "pie chart",
    "radar": "radar chart",
    "scatter": "scatter plot",
    "stock": "stock chart",
    "surface": "surface chart",
}
_PLOT = re.compile(r"(\w+?)(?:3D)?Chart")
_STOCK_NAME = re.compile(
    r"(?:series|category|column) ?\d+|chart title|y-values? ?\d*", re.IGNORECASE
)
_YEAR = re.compile(r"[12]\d{3}")
_DATE_FORMAT = re.compile(r"yy|m[/ .-]d|d[/ .-]m|mmm|h:m", re.IGNORECASE)


def chart_in_words(xml: Node) -> str | None:
    """As in 'Column chart "Sales" of East and West, from 2020 to 2024.' It states no finding."""
    chart = xml.child("chartSpace", "chart")
    area = chart and chart.child("plotArea")
    plots = [each for each in area.children if _kind(each)] if area else []
    if not (chart and plots):
        return None
    kinds = list(dict.fromkeys(map(_kind, plots)))
    text = kind = (kinds[0] if len(kinds) == 1 else "combination chart").capitalize()
    if titles := _names([chart.child("title", "tx")]):
        text += f' "{titles[0]}"'
    series = [each for plot in plots for each in plot.children if each.name == "ser"]
    names = [name for name in _names(each.child("tx") for each in series) if name not in titles]
    text = _with_list(text, " of ", names)
    categories = _categories(series[0]) if series else []
    if len(categories) > 2 and all(map(_YEAR.fullmatch, categories)):
        return f"{text}, from {categories[0]} to {categories[-1]}."
    text = _with_list(text, ", for ", categories)
    return None if text == kind else f"{text}."


def smartart_in_words(xml: Node) -> str | None:
    # The other points are connectors, and how things are drawn.
    nodes = (each for each in xml.all("pt") if each.get("type") in ("", "node", "asst"))
    text = _with_list("Diagram", " of ", _names(each.child("t") for each in nodes))
    return None if text == "Diagram" else f"{text.rstrip('.')}."


def _kind(plot: Node) -> str:
    kind = _PLOTS.get(found[1], "") if (found := _PLOT.fullmatch(plot.name)) else ""
    if _setting(plot, "barDir") == "col":
        kind = "column chart"
    return f"stacked {kind}" if _setting(plot, "grouping").lower().endswith("stacked") else kind


def _setting(plot: Node, name: str) -> str:
    return setting.get("val") if (setting := plot.child(name)) else ""


def _categories(series: Node) -> list[str]:
    """Dates are stored as numbers of days, which is not what the chart prints."""
    categories = series.child("cat")
    if not categories or any(_DATE_FORMAT.search(it.text) for it in categories.all("formatCode")):
        return []
    return _names((categories.first("lvl") or categories).all("pt"))


def _names(holders: Iterable[Node | None]) -> list[str]:
    texts = (" ".join(_text(each).split()) for each in holders if each)
    return [text for text in dict.fromkeys(texts) if text and not _STOCK_NAME.fullmatch(text)]


def _text(holder: Node) -> str:
    """Typed in place, or kept from a cell of the chart's sheet."""
    runs = holder.all("p", "br", "t", "v")
    return "".join(each.text if each.name == "t" else f" {each.text}" for each in runs)


def _with_list(text: str, joint: str, names: list[str]) -> str:
    """As many of the names as there is room for."""
    for count in range(min(len(names), _LONGEST), 0, -1):
        *first, last = [*names[:count], *[f"{len(names) - count} more"] * (count < len(names))]
        listed = f"{', '.join(first)} and {last}" if first else last
        if len(longer := text + joint + listed) < _LONGEST:
            return longer
    return text

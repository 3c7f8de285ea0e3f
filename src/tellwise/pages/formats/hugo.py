"""Hugo's shortcode for figures: {{< figure src="a.png" >}}."""

import re
from collections.abc import Iterator
from functools import partial

from tellwise.pages.formats.markup import Embed, Native
from tellwise.pages.gaps import Slot

_PARAMETER = re.compile(r"""\s+(\w+)\s*=\s*("(?:\\"|[^"\n])*+"|`[^`]*`|[^\s"`>%]+)""")
_OPENING = re.compile(r"\{\{[<%]\s*figure(?=\s)")
_FIGURE = re.compile(rf"{_OPENING.pattern}(?:{_PARAMETER.pattern})*+\s*/?[>%]\}}\}}")


def figures(prose: str, text: str) -> Iterator[Embed]:
    """prose: the text with its code blanked."""
    done = 0
    for opening in _OPENING.finditer(prose):
        if opening.start() < done or not (figure := _FIGURE.match(text, opening.start())):
            continue
        done = figure.end()
        found = {each[1]: each for each in _PARAMETER.finditer(text, *figure.span())}
        values = {name: each[2].strip('"`') for name, each in found.items()}
        # Without alt text, Hugo takes the caption.
        if "src" not in found or (values.get("caption") and not values.get("alt")):
            continue
        if "alt" in found:
            slot = Slot(*found["alt"].span(2), partial(_value, ""), may_be_empty=False)
        else:
            end = found["src"].end()
            slot = Slot(end, end, partial(_value, " alt="), may_be_empty=False)
        title = values.get("caption") or values.get("title", "")
        alt = values.get("alt") or None  # Hugo leaves out an empty one
        yield Embed(
            *figure.span(), Native(values["src"], alt, slot, title, target=values.get("link"))
        )


def _value(before: str, text: str) -> str:
    """Hugo escapes it for HTML. Its own only escape is for a quotation mark."""
    text = text.replace("\\", "\N{REVERSE SOLIDUS OPERATOR}").replace('"', '\\"')
    return f'{before}"{text}"'

"""Text that stays text where it lands, through a template engine, Markdown and HTML in turn."""

import re

from tellwise.pages.markup import Slot

_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
# A backslash would not stop a template's brace, nor a backtick from closing an earlier one.
_SPECIAL_IN_BRACKETS = re.compile(r"&(?! )|[<>{}`|~^$]")
_SPECIAL_IN_ATTRIBUTE = "&<>{}`|$[]"


def written(text: str, slot: Slot, *, ascii_only: bool) -> str:
    """What takes the slot's place."""
    text = _UNPRINTABLE.sub(" ", text).strip()
    if slot.quote is None:
        text = _SPECIAL_IN_BRACKETS.sub(_reference, text)
        return re.sub(r"[\\\[\]*_]", r"\\\g<0>", text)
    text = re.sub(f"[{re.escape(_SPECIAL_IN_ATTRIBUTE + slot.quote)}]", _reference, text)
    if ascii_only:
        text = text.encode("ascii", "xmlcharrefreplace").decode()
    return f" alt={slot.quote}{text}{slot.quote}"


def _reference(match: re.Match[str]) -> str:
    return _NAMED.get(match[0], f"&#{ord(match[0])};")

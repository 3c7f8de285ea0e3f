"""Text that stays text where it lands, through a template engine, Markdown and HTML in turn."""

import re

_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
# A backslash would not stop a template's brace, nor a backtick from closing an earlier one.
_SPECIAL_IN_BRACKETS = re.compile(r"&(?! )|[<>{}`|~^$]")
SPECIAL_IN_HTML = "&<>{}`|$[]"


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def in_brackets(text: str) -> str:
    """For a Markdown image."""
    text = _SPECIAL_IN_BRACKETS.sub(_reference, text)
    return re.sub(r"[\\\[\]*_]", r"\\\g<0>", text)


def quoted(text: str, quote: str = '"', special: str = SPECIAL_IN_HTML) -> str:
    """An attribute's value."""
    return quote + re.sub(f"[{re.escape(special + quote)}]", _reference, text) + quote


def quoted_in_ascii(text: str, quote: str, special: str = SPECIAL_IN_HTML) -> str:
    return quoted(text, quote, special).encode("ascii", "xmlcharrefreplace").decode()


def _reference(match: re.Match[str]) -> str:
    return _NAMED.get(match[0], f"&#{ord(match[0])};")

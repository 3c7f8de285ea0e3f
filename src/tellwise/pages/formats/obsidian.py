"""Obsidian's Markdown: embeds such as ![[cat.png]], and sizes after a bar."""

import re
from dataclasses import replace
from functools import partial

from tellwise.pages.escaping import in_brackets
from tellwise.pages.formats.markdown import Image, markdown, plain_image, without_code
from tellwise.pages.formats.markup import Markup, Native
from tellwise.pages.gaps import Slot
from tellwise.pages.placeholders import has_picture_suffix
from tellwise.pages.traced import Edit, Traced

_SIZE = r"[ ]*\d+(?:x\d+)?[ ]*"
_EMBED = re.compile(
    rf"""!\[\[ (?P<name> [^|\n]*?) (?: \#[^|\n]*? )?
    (?P<alias> (?: \\?\| (?!{_SIZE}\]\]) (?P<text> .*?) )?? ) (?: \\?\|{_SIZE} )? \]\]""",
    re.VERBOSE,
)
_SIZED = re.compile(rf"!\[(?P<text>[^\[\]\\|\n]*?)(?P<bar>\\?\||(?<=\[)){_SIZE}\]")
# What else Obsidian embeds with an image's syntax.
_NO_PICTURE = re.compile(
    r"^https?://(?:\w+\.)?(?:youtube\.com/(?!vi/)|youtu\.be/|twitter\.com/|x\.com/)"
    r"|\.(?:md|pdf|base|canvas|mp[34]|m4a|wav|og[gv]|flac|webm|mov|mkv)(?:#|$)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"%%.*?%%", re.DOTALL)
_TABLE_RULE = re.compile(r"^[ \t>]*\|?[ \t]*:?-+:?[ \t]*\|", re.MULTILINE)
# An embed knows no escapes, so what would end it or start something else is replaced.
_LOOKALIKES = str.maketrans("[]{}<>|\\`$", "()()\u2039\u203a//'\uff04")


def note(page: Traced, *, in_vault: bool) -> Markup:
    """Outside a vault, `%%` is text and `![300](a.png)` has some."""
    if in_vault and "%%" in page.text:
        comments = _COMMENT.finditer(without_code(page.text))
        page = page.edited(Edit(*each.span(), "%%") for each in comments)
    return markdown(page, partial(_image, in_vault), wikilinks="![[" in page.text)


def _image(in_vault: bool, image: Image) -> Native | None:
    if embed := _EMBED.fullmatch(image.page, image.start, image.end):
        if not has_picture_suffix(name := embed["name"].strip()):
            return None
        slot = Slot(*embed.span("alias"), partial(_alias, _bar(image)), may_be_empty=False)
        return Native(name, (embed["text"] or "").strip() or None, slot, lookup="name")
    if in_vault and _NO_PICTURE.search(image.address):
        return None
    native = plain_image(image)
    if (sized := _SIZED.match(image.page, image.start)) and (in_vault or sized["bar"]):
        bar = "" if sized["bar"] else _bar(image)
        slot = Slot(*sized.span("text"), lambda text: in_brackets(text) + bar, may_be_empty=False)
        if image.page.startswith("(", sized.end()):
            return replace(native, alt=sized["text"].strip() or None, slot=slot)
    return native


def _bar(image: Image) -> str:
    """In a table, a bare one would end the cell."""
    block = max(image.page.rfind("\n\n", 0, image.start), 0)
    line_end = image.page.find("\n", image.end) + 1
    in_body = _TABLE_RULE.search(image.page, block, image.start)
    return "\\|" if in_body or (line_end and _TABLE_RULE.match(image.page, line_end)) else "|"


def _alias(bar: str, text: str) -> str:
    text = re.sub("%+", "%", text.translate(_LOOKALIKES))
    return bar + text + "." * bool(re.fullmatch(_SIZE, text))

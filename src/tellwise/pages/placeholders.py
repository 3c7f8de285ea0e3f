"""Alt text that says nothing: what an editor, a camera or a hurried author left there."""

import re
from urllib.parse import unquote

_STOCK = (
    "(?:an? )?(?:image|img|picture|pic|photo|photograph|graphic|screen ?shot|thumbnail)",
    "(?:image |img )?alt(?:ernative|ernate)?(?: ?text)?(?: here)?",
    "(?:(?:enter|insert|add) )?(?:image )?(?:description|caption)(?: here)?",
    "untitled|placeholder|todo|tbd|fixme|null|undefined",
    "dsc[fn]?|pxl|pasted image",
)
# With any numbering or date after it: "image 2", "IMG_0042", "Screenshot 2024-05-01 at 9.41.00 AM".
_STOCK_TEXT = re.compile(rf"(?:{'|'.join(_STOCK)})(?: ?\d(?:[\d ]|at|[ap]m)*)?")
# Office ends its own guesses so.
_UNREVIEWED = re.compile(
    r"(?:description automatically generated(?: with \w+ confidence)?"
    r"|description generated with [\w ]+ confidence|ai-generated content may be incorrect)\.?$"
)
_EXTENSION = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|bmp|tiff?|hei[cf]|ico|[ew]mf)$")


def is_placeholder(alt: str, address: str) -> bool:
    text = alt.strip().casefold()
    if not text or re.fullmatch(r"https?://\S+", text) or _UNREVIEWED.search(text):
        return True
    bare, is_file_name = _EXTENSION.subn("", text)
    name = unquote(re.split("[?#]", address, maxsplit=1)[0].rpartition("/")[2]).casefold()
    if is_file_name and (" " not in text or text == name):
        return True
    # "Saturn" may well describe saturn.jpg; "saturn_rings_2" was not written for a reader.
    if text == _EXTENSION.sub("", name) and ("_" in text or text.count("-") > 1):
        return True
    return bool(_STOCK_TEXT.fullmatch(" ".join(re.findall(r"[^\W_]+", bare))))


def has_picture_suffix(name: str) -> bool:
    return bool(_EXTENSION.search(name.casefold()))

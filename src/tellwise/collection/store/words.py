"""The words of each photo's caption, tags, printed text and name, in a full-text index.

Case, accents and English endings do not matter. Scripts that are written without spaces are held
a character at a time, so that any run of characters can be found.
"""

import json
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from tellwise.arrays import Ints
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.database import folded, storable, unpacked
from tellwise.collection.store.embeddings import numbers

Field = Literal["person", "model", "tags", "printed", "name"]
"""`person` is a caption that a person wrote or approved, and `model` any other."""

_PHOTOS_AT_ONCE = 2000
# Thai, Lao, Burmese, Khmer, kana and Han; then symbols and emoji.
_STANDS_ALONE = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
    "\u00a9\u00ae\u00b0\u2100-\u214f\u2190-\u2bff\U0001f000-\U0001faff]"
)
_VARIATION_SELECTORS = re.compile("[\ufe0e\ufe0f]")
_LETTER_MEETS_DIGIT = re.compile(r"(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


def catch_up(collection: Collection) -> None:
    """Take in the texts and names that have changed since the last call."""
    db = collection.db
    while db.value("SELECT 1 FROM stale_words LIMIT 1"):
        with db.transaction():
            some = "SELECT photo FROM stale_words ORDER BY photo LIMIT ?"
            rows = db.rows(
                "SELECT id, path, caption, description, writer IS NULL OR approved, tags,"
                " (SELECT text FROM indexed JOIN embeddings ON embeddings.id = embedding"
                "  JOIN printed USING (picture) WHERE photo = photos.id)"
                f" FROM photos WHERE NOT missing AND id IN ({some})",
                _PHOTOS_AT_ONCE,
            )
            db.rows(f"DELETE FROM words WHERE rowid IN ({some})", _PHOTOS_AT_ONCE)
            db.each(
                "INSERT INTO words (rowid, person, model, tags, printed, name)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                ((photo, *map(_indexable, _fields(*rest))) for photo, *rest in rows),
            )
            db.rows(f"DELETE FROM stale_words WHERE photo IN ({some})", _PHOTOS_AT_ONCE)


def photos_with(collection: Collection, words: Iterable[str], field: Field) -> Ints:
    """Those with any of the words. Each is quoted, so nothing in it is an operator."""
    phrases = " OR ".join('"{}"'.format(_indexable(word).replace('"', " ")) for word in words)
    sql = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
    return numbers(collection.db.value(sql, f"{field}: ({phrases})"))


def _fields(
    path: bytes,
    caption: str | None,
    description: str | None,
    by_person: bool,
    tags: str | None,
    printed: str | None,
) -> tuple[str, ...]:
    text = "\n".join(filter(None, (caption, description)))
    name = unpacked(path)
    # "BeachDay" holds two words, but "McDonald" is typed as one.
    if (spaced := _CAMEL_HUMP.sub(" ", stem := posixpath.splitext(name)[0])) != stem:
        name = f"{name} {spaced}"
    captions = (text, "") if by_person else ("", text)
    return *captions, "\n".join(json.loads(tags or "[]")), printed or "", name


def _indexable(text: str) -> str:
    # Composed first, so that a kana keeps its voicing mark.
    text = unicodedata.normalize("NFC", _VARIATION_SELECTORS.sub("", storable(text)))
    text = _STANDS_ALONE.sub(r" \g<0> ", text)
    text = folded(unicodedata.normalize("NFKC", text)).replace("\0", " ")
    return _LETTER_MEETS_DIGIT.sub(" ", text)

"""The tags in a set's captions: counting them, finding them, and changing one in many photos.

A change is stored as a replacement, and so is undone and redone as one.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from tellwise.collection.store import edits
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.replacements import Outcome, captions_of, rewrite
from tellwise.language import tag_lists

Among = Sequence[int] | None
"""Photos' ids, or None for the whole collection."""


def counts(collection: Collection, photos: Among) -> list[tuple[str, int]]:
    """Each tag with the number of photos that have it, the commonest first."""
    counted, spelling = Counter[str](), dict[str, str]()
    for _, _, caption in captions_of(collection, photos):
        own = {tag_lists.key_of(tag): tag for tag in tag_lists.tags_in(caption or "")}
        counted.update(own.keys())
        spelling.update({key: own[key] for key in own.keys() - spelling.keys()})
    return [
        (spelling[key], counted[key]) for key in sorted(counted, key=lambda it: (-counted[it], it))
    ]


def having(
    collection: Collection, photos: list[int], wanted: Sequence[str], unwanted: Sequence[str]
) -> list[int]:
    """Those with every wanted tag and no unwanted one, in the same order."""
    if not wanted and not unwanted:
        return photos
    rows = captions_of(collection, photos)
    kept = {photo for photo, _, text in rows if tag_lists.has_tags(text or "", wanted, unwanted)}
    return [photo for photo in photos if photo in kept]


def add(collection: Collection, photos: Among, tag: str, *, first: bool = False) -> Outcome:
    """A photo with no text is skipped: a tag would make it a person's, never to be captioned."""
    tag = _typed(tag)
    done = _change(collection, photos, lambda it: tag_lists.with_tag(it, tag, first=first), "", tag)
    bare = {
        collection.get(photo).path: "it has no caption yet" if text is None else "it is decorative"
        for photo, _, text in captions_of(collection, photos)
        if not text
    }
    return done._replace(skipped=done.skipped | bare)


def remove(collection: Collection, photos: Among, tag: str) -> Outcome:
    tag = _typed(tag)
    return _change(collection, photos, lambda it: tag_lists.without_tag(it, tag), tag, "")


def rename(collection: Collection, photos: Among, tag: str, name: str) -> Outcome:
    tag, name = _typed(tag), _typed(name)
    return _change(
        collection, photos, lambda it: tag_lists.with_tag_renamed(it, tag, name), tag, name
    )


def _typed(text: str) -> str:
    return tag_lists.one_tag(edits.checked(text))


def _change(
    collection: Collection, photos: Among, change: Callable[[str], str], old: str, new: str
) -> Outcome:
    with collection.db.transaction():
        captioned = [row for row in captions_of(collection, photos) if row[2]]
        return rewrite(collection, captioned, change, old, new)

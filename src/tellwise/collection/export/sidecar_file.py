"""One file that carries a photo's text, and which of its fields may be changed."""

from dataclasses import dataclass, field

from tellwise.collection.export.formats.carrier import Fields, text_of
from tellwise.collection.export.places import Place
from tellwise.collection.store.files import ABSENT, Seen, Stamp
from tellwise.collection.store.photo import Photo


@dataclass
class SidecarFile:
    """One photo's file, as it is on the disk."""

    place: Place
    photo: Photo
    stamp: Stamp | None
    fields: Fields
    own: set[str]
    agreed: str | None
    inherited: Fields
    """What people wrote in the photo itself, which this file must not hide."""
    changes: dict[str, bytes | None] = field(default_factory=dict)

    @property
    def main(self) -> str:
        return self.place.carrier.main_fields[0]

    @property
    def caption(self) -> str | None:
        return text_of(self.fields[self.main]) if self.main in self.fields else None

    def plan(self, *, overwrite: bool) -> None:
        """Fill `changes` with those that the photo asks for and that are allowed."""
        for name, new in self.place.carrier.wanted(self.photo, self.fields, self.inherited).items():
            if new != self.fields.get(name) and self._may_change(name, new, overwrite):
                self.changes[name] = new

    def is_ours(self, name: str) -> bool:
        """Whether a change is Tellwise's text, and not a copy of a person's."""
        return self.changes[name] not in (None, self.inherited.get(name))

    def seen(self, state: str | None = None) -> Seen:
        own = self.main in self.own or self.main not in self.fields
        agreed = self.caption if own else self.agreed
        return Seen(self.photo.id, *self.stamp or ABSENT, self.caption, own, state, agreed)

    def _may_change(self, name: str, new: bytes | None, overwrite: bool) -> bool:
        if name not in self.fields or name in self.own:
            return True
        if new is not None and text_of(new) == text_of(self.fields[name]):
            return False
        if overwrite and new is not None and name in self.place.carrier.main_fields:
            return True
        # The file is as it was when the two agreed, and a person has changed the photo's text.
        is_unchanged = self.agreed is not None and self.agreed == self.caption
        return name == self.main and is_unchanged and self.photo.protected

"""What a batch, an export or a restore did. Paths are relative to the folder."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    done: int = 0
    skipped: int = 0
    by_person: int = 0
    """Of the skipped, those whose text a person wrote or approved."""
    other_settings: int = 0
    """Of the skipped, those that another model or style captioned."""
    written: int = 0
    """Files."""
    overwritten: set[str] = field(default_factory=set)
    """The photos and whole-folder files whose person's text was kept for `restore`."""
    unmet: dict[str, tuple[str, ...]] = field(default_factory=dict)
    doubtful: dict[str, str] = field(default_factory=dict)
    """The claims that a caption keeps in spite of a doubt."""
    failed: dict[str, str] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)
    """A person's texts that were left as they are and deserve a look, with the reason."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """Pictures in formats that cannot be read, by their extension."""

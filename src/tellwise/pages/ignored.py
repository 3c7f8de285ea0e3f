"""What .gitignore files exclude, such as a built copy of the site."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ignored:
    """The rules that hold in one folder."""

    _rules: tuple[tuple[str, GitIgnoreSpec], ...] = ()
    """Nearest first, each with the path from its own folder to this one."""

    @classmethod
    def above(cls, folder: Path) -> "Ignored":
        """The rules of its repository, unless they exclude this folder, which the user asks for."""
        parents = []
        for each in (folder, *folder.parents):
            if os.path.exists(each / ".git"):
                break
            parents.append(each)
        else:
            return cls()
        ignored = cls()
        for child in reversed(parents):
            ignored = ignored.entering(child.parent)
            if ignored.covers(child.name, is_folder=True):
                return cls()
        return ignored

    def entering(self, folder: Path) -> "Ignored":
        """The rules in a folder directly below."""
        inherited = tuple((f"{way}{folder.name}/", patterns) for way, patterns in self._rules)
        file = folder / ".gitignore"
        if not os.path.isfile(file):
            return Ignored(inherited)
        try:
            lines = file.read_text("utf-8-sig", errors="surrogateescape").splitlines()
            return Ignored((("", GitIgnoreSpec.from_lines(lines)), *inherited))
        except (OSError, ValueError) as error:
            _logger.warning("warning: %r is not used: %r", str(file), str(error))
            return Ignored(inherited)

    def covers(self, name: str, is_folder: bool) -> bool:
        """As in Git, the nearest file that mentions a path decides."""
        for way, patterns in self._rules:
            if (verdict := patterns.check_file(way + name + "/" * is_folder).include) is not None:
                return verdict
        return False

"""Which of a folder's files are its photos."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase

from tellwise.images import IMAGE_SUFFIXES

# Thumbnails, bins and other programs' files.
_PASSED_OVER = frozenset(
    {
        *("@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot", "$recycle.bin"),
        *("system volume information", "lost+found", "__macosx", "__pycache__", "node_modules"),
    }
)


class Selection:
    """Shell patterns, in any letter case.

    One without a slash is tried on the name of every file and folder, one with a slash on paths
    from the top. What is passed over by default is taken only if an `include` spells it out:
    a hidden name's dot, a folder's name, or a file's extension.
    """

    def __init__(
        self,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        suffixes: frozenset[str] = IMAGE_SUFFIXES,
    ) -> None:
        self._suffixes = suffixes
        self._include, self._exclude = _patterns(include), _patterns(exclude)
        self._named = {part for pattern in self._include for part in pattern.split("/")}

    @property
    def takes_all(self) -> bool:
        return not (self._include or self._exclude)

    def enters(self, folder: str) -> bool:
        """Whether to look inside a folder whose parent is looked in."""
        folder = folder.lower()
        return self._is_open(posixpath.basename(folder)) and not _matching(folder, self._exclude)

    def takes(self, path: str) -> bool:
        path = path.lower()
        suffix = posixpath.splitext(path)[1]
        if not self._include:
            wanted = suffix in self._suffixes
        else:
            wanted = any(
                suffix in self._suffixes or (suffix and pattern.endswith(suffix))
                for pattern in _matching(path, self._include)
            )
        return (
            wanted
            and all(map(self._is_open, path.split("/")))
            and not _matching(path, self._exclude)
        )

    def _is_open(self, name: str) -> bool:
        if name.startswith("."):
            return any(part.startswith(".") and fnmatchcase(name, part) for part in self._named)
        return name not in _PASSED_OVER or name in self._named


def _patterns(given: Iterable[str]) -> list[str]:
    patterns = (each.lower().replace("\\", "/").rstrip("/") for each in given)
    return [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]


def _matching(path: str, patterns: list[str]) -> list[str]:
    """The patterns that match the path or a folder that it is in."""
    if not patterns:
        return []
    names = path.split("/")
    # With a slash in front too, so that "/raw" and "**/raw" match at the top.
    paths = [lead + "/".join(names[: n + 1]) for n in range(len(names)) for lead in ("", "/")]
    return [
        pattern
        for pattern in patterns
        for tried in [paths if "/" in pattern else names]
        if pattern in tried or any(fnmatchcase(each, pattern) for each in tried)
    ]

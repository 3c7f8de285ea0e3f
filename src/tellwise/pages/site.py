"""Which files are a site's pages, and which folders their images may come from."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from tellwise.errors import RequestError
from tellwise.pages.formats import SUFFIXES
from tellwise.pages.ignored import Ignored
from tellwise.pages.page import Page, PageError
from tellwise.pages.unread import UNREAD_SUFFIXES, Unread, holds

_logger = logging.getLogger(__name__)
_DOCUMENTS = UNREAD_SUFFIXES | set(SUFFIXES)
_HIDDEN = (".", "~$")  # the second is Office's lock on an open document
# A tag that starts a line, or follows code, is JSX. In a script it follows a quote.
_JSX_IMAGE = rb"(?m)^(?:[^\n'\"`]{0,200}[\s(>])?<(?:img|\w*Image)\s"


@dataclass(frozen=True)
class Site:
    """Both folders are real paths, and no image is read from outside them."""

    folder: Path
    root: Path
    """Where an address that starts with / leads."""
    is_rooted: bool = False
    """Whether the user chose the root."""

    def holds(self, real_path: Path) -> bool:
        return real_path.is_relative_to(self.folder) or real_path.is_relative_to(self.root)

    def named(self, path: str, vault: Path | None) -> list[Path]:
        """The files that Obsidian would take for it: those whose path ends so, shortest first."""
        ending = f"/{path}".casefold()
        files = self._files.get(ending.rpartition("/")[2], [])
        found = [each for each in files if each.as_posix().casefold().endswith(ending)]
        found = [each for each in found if not vault or each.is_relative_to(vault)]
        return [*([vault / path] if vault else []), *sorted(found, key=lambda it: len(it.parts))]

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for top in {self.folder, self.root}:
            for folder, folders, names in os.walk(top):
                folders[:] = sorted(it for it in folders if it[0] != "." and it != "node_modules")
                for name in names:
                    files[name.casefold()].append(Path(folder, name))
        return files


def read_pages(
    paths: Sequence[Path], root: Path | None, exclude: Sequence[str] = (), *, to_fill: bool = True
) -> Iterator[tuple[Page, Site] | Unread | PageError]:
    """Each page once, whether it is named or in a folder that is.

    exclude: patterns as in .gitignore, from the folder that is given or from the working one.
    to_fill: false for a check, to which it is an error to find nothing at all.
    """
    seen, excluded = set(), _patterns(exclude)
    sites: dict[Path, Site] = {}
    is_empty = True
    for path in paths:
        folder = _real(path) if path.is_dir() else _folder_around(path)
        site = sites.setdefault(folder, Site(folder, _real(root) if root else folder, bool(root)))
        pages = [*_walk(path, site, Ignored.above(folder))] if path.is_dir() else [path]
        # A page is better known by its own name than by a link's.
        for found in sorted(pages, key=_is_link):
            file = found.path if isinstance(found, PageError) else found
            if exclude and any(map(excluded.match_file, (file, file.relative_to(path)))):
                is_empty = False
            elif isinstance(found, PageError):
                is_empty = False
                yield found
            elif (real := _real(found)) not in seen:
                seen.add(real)
                if read := _read(found, site, to_fill, is_named=found == path):
                    is_empty = False
                    yield read
    if is_empty and not to_fill:
        yield PageError(paths[0], "it holds no page or document, so nothing was checked")


def _patterns(exclude: Sequence[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(each.removeprefix("./") for each in exclude)
    except ValueError as error:
        raise RequestError(f"--exclude: {error}") from error


def _read(
    path: Path, site: Site, to_fill: bool, *, is_named: bool
) -> tuple[Page, Site] | Unread | PageError | None:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        if (unread := Unread.of(path)) or not is_named:
            return unread
        return PageError(path, f"not a page: its name must end in {', '.join(SUFFIXES)}")
    if suffix == ".js" and not (is_named or holds(path, _JSX_IMAGE)):
        return None
    try:
        return Page.read(path, to_fill=to_fill), site
    except PageError as error:
        return error


def _is_link(found: Path | PageError) -> bool:
    return isinstance(found, Path) and found.is_symlink()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike resolve(), it bears a loop of links


def _folder_around(file: Path) -> Path:
    folder = _real(file.parent)
    return Path.cwd() if folder.is_relative_to(Path.cwd()) else folder


def _walk(folder: Path, site: Site, ignored: Ignored) -> Iterator[Path | PageError]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield PageError(folder, error)
        return
    ignored = ignored.entering(folder)
    for entry in entries:
        path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
        if entry.name.startswith(_HIDDEN) or not (is_folder or path.suffix.lower() in _DOCUMENTS):
            continue
        if ignored.covers(entry.name, is_folder):
            continue
        if is_folder:
            if entry.name != "node_modules" and not os.path.exists(path / "pyvenv.cfg"):
                yield from _walk(path, site, ignored)
        elif not entry.is_symlink() or site.holds(_real(path)):
            yield path
        else:
            _logger.warning("warning: skipped %r, a link that leads outside the root", str(path))

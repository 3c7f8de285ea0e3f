"""Which files are a site's pages, and which folders their images may come from."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tellwise.pages.ignored import Ignored
from tellwise.pages.markup import READERS
from tellwise.pages.page import Page, PageError

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Site:
    """Both folders are real paths, and no image is read from outside them."""

    folder: Path
    root: Path
    """Where an address that starts with / leads."""

    def holds(self, real_path: Path) -> bool:
        return real_path.is_relative_to(self.folder) or real_path.is_relative_to(self.root)


def read_pages(paths: Iterable[Path], root: Path | None) -> Iterator[tuple[Page, Site] | PageError]:
    """Each page once, whether it is named or in a folder that is."""
    seen = set()
    for path in paths:
        folder = _real(path) if path.is_dir() else _folder_around(path)
        site = Site(folder, _real(root) if root else folder)
        pages = _walk(path, site, Ignored.above(folder)) if path.is_dir() else iter([path])
        # A page is better known by its own name than by a link's.
        for found in sorted(pages, key=_is_link):
            if isinstance(found, PageError):
                yield found
            elif (real := _real(found)) not in seen:
                seen.add(real)
                yield _read(found, site)


def _read(path: Path, site: Site) -> tuple[Page, Site] | PageError:
    if path.suffix.lower() not in READERS:
        return PageError(path, f"not a page: its name must end in {', '.join(READERS)}")
    try:
        return Page.read(path), site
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
        if entry.name.startswith(".") or not (is_folder or path.suffix.lower() in READERS):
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

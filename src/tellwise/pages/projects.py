"""Where a site's generator looks for pictures, as the files of its project tell."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

# A file that marks a project, and the folders beside it that are served as /.
_SERVED = {
    "_config.yml": (".",),  # Jekyll
    "conf.py": (".",),  # Sphinx
    "_quarto.yml": (".",),
    ".obsidian": (".",),
    "hugo.toml": ("static", "assets"),
    "hugo.yaml": ("static", "assets"),
    "config.toml": ("static",),  # Zola, and older Hugo
    "package.json": ("public", "static"),
}
_ALIASES = {"@/": ("src", "."), "~/": ("src", "app", "."), "$lib/": ("src/lib",), "@site/": (".",)}
_LARGEST_CONFIGURATION = 1_000_000


class MkDocs(NamedTuple):
    docs: Path
    directory_urls: bool
    base: str
    """The path of the site's own address, as GitHub Pages gives it one: "project/"."""

    def folder_of(self, page: Path) -> Path:
        """Where a browser resolves the page's relative addresses: guide.md is served as guide/."""
        is_index = page.stem in ("index", "README")
        return page.with_suffix("") if self.directory_urls and not is_index else page.parent


def mkdocs_of(folder: Path) -> MkDocs | None:
    """If the pages of this folder are built by MkDocs."""
    for file in _above(folder, "mkdocs.yml", "mkdocs.yaml"):
        settings = _settings(file)
        docs = Path(os.path.realpath(file.parent / str(settings.get("docs_dir", "docs"))))
        if folder.is_relative_to(docs):
            urls = str(settings.get("use_directory_urls", "true")).lower()
            base = settings.get("site_url", "").partition("//")[2].partition("/")[2].strip("/")
            return MkDocs(docs, urls not in ("false", "no", "off"), f"{base}/")
    return None


def vault_of(folder: Path) -> Path | None:
    return next((each.parent for each in _above(folder, ".obsidian")), None)


def from_root(path: str, folder: Path) -> Iterator[Path]:
    """Where /path may lead, from a page in this folder."""
    if mkdocs := mkdocs_of(folder):
        yield mkdocs.docs / path.removeprefix(mkdocs.base)
    for file in _above(folder, *_SERVED):
        yield from (file.parent / served / path for served in _SERVED[file.name])
        if file.name == "_config.yml" and (base := str(_settings(file).get("baseurl", ""))):
            yield file.parent / path.removeprefix(f"{base.strip('/')}/")


def from_alias(path: str, folder: Path) -> Iterator[Path]:
    """Where a bundler's usual short names lead, as in @/assets/logo.png."""
    for alias, targets in _ALIASES.items():
        if path.startswith(alias):
            for file in _above(folder, "package.json"):
                yield from (file.parent / each / path.removeprefix(alias) for each in targets)


def _above(folder: Path, *names: str) -> Iterator[Path]:
    """The files of these names, nearest first, up to the top of the repository."""
    for each in (folder, *folder.parents):
        yield from (each / name for name in names if os.path.exists(f"{each}/{name}"))
        if os.path.exists(f"{each}/.git"):
            return


def _settings(file: Path) -> dict[str, Any]:
    try:
        status = file.stat()
        is_fit = file.is_file() and status.st_size <= _LARGEST_CONFIGURATION
        return _parsed(file.read_bytes()) if is_fit else {}
    except OSError:
        return {}


@lru_cache(maxsize=16)
def _parsed(content: bytes) -> dict[str, Any]:
    """Only its plain settings. One that its own generator could not read has none."""
    import yaml

    try:
        # This loader makes only strings, lists and mappings, whatever tags MkDocs's plugins use.
        settings = yaml.load(content, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    items = settings.items() if isinstance(settings, dict) else ()
    return {name: value for name, value in items if isinstance(value, str)}

import sys

import pytest
import typer

from tellwise import cli
from tellwise.cli.wildcards import paths_expanded


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    for name in ("a.png", "b.png", "a1.jpg", "a[1].jpg", "page.md", "words.csv"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "home")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("batch ~ --exclude *.png --include *.md", "batch home --exclude *.png --include *.md"),
        (
            "caption --json *.png --prefix ~ --avoid *",
            "caption --json a.png b.png --prefix ~ --avoid *",
        ),
        (
            "caption --suffix $HOME --no-neutral ?.png",
            "caption --suffix $HOME --no-neutral a.png b.png",
        ),
        ("caption a[1].jpg *.gif", "caption a[1].jpg *.gif"),
        (
            "caption --lexicon *.csv --model ~ -- *.md",
            "caption --lexicon words.csv --model home -- page.md",
        ),
        ("batch . --out *.png --db ~", "batch . --out *.png --db home"),
        ("alt --check *.md", "alt --check page.md"),
        ("score * ~", "score * ~"),
        ("train adapter --images ~ --out", "train adapter --images home --out"),
        ("--version unknown *", "--version unknown *"),
    ],
)
def test_only_paths_are_expanded(typed, meant):
    assert paths_expanded(typer.main.get_command(cli.app), typed.split()) == meant.split()


def test_on_windows_typer_is_given_the_arguments_so_that_it_expands_none(monkeypatch):
    given = []
    monkeypatch.setattr(typer.Typer, "__call__", lambda _, arguments, **__: given.extend(arguments))
    monkeypatch.setattr(sys, "argv", ["tellwise", "batch", "~", "--exclude", "*.png"])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        cli.main()
    assert given == ["batch", "home", "--exclude", "*.png"]

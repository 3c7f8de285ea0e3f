"""A sample site, as Chromium and axe-core see it."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

PAGES = {
    "index.html": """<!doctype html><title>Home</title>
        <img src="a.png"> <IMG SRC=img/b%20c.png?v=2> <img class='wide' src='/a.png'/>
        <picture><source srcset="a.png 2x"><img srcset="a.png 1x"></picture>
        <figure><img src="a.png"><figcaption>Our cat</figcaption></figure>
        <a href="guide/page.html">Guide <img src="a.png"></a>
        <img src="a.png" alt=""> <img src="a.png" alt="Mine"> <img src="a.png" role="none">
        <a href="/"><img src="a.png?link"></a> <button><img src="a.png?button"></button>
        <img src="https://example.invalid/far.png"> <img src="logo.svg"> <img src="gone.png">
        <pre><img src="a.png?code"></pre> <img src="a.png?blank" alt=" ">
        <!-- <img src="a.png"> -->
    """,
    "guide/page.md": (
        "![](../a.png) ![ ][cat] ![Mine](../a.png)\r\n\r\n"
        '> | Photo |\r\n> |---|\r\n> | <img src="../a.png"> |\r\n\r\n'
        '[<img src="../a.png?badge">](/)\r\n\r\n[cat]: ../a.png\r\n'
    ),
}


def show(tab, name):
    page = Path(name)
    if page.suffix == ".md":
        html = MarkdownIt().enable("table").render(page.read_text("utf-8"))
        page = Path("..", "rendered.html")
        page.write_text(f'<meta charset="utf-8">{html}', "utf-8")
    tab.goto(page.resolve().as_uri())


def test_axe_faults_only_what_was_left_for_a_person(cli, site, model, photo, tab, axe):
    def faulted(name):
        show(tab, name)
        elements = axe(tab, "image-alt").get("image-alt", [])
        return sorted(re.search(r'src(?:set)?="(.*?)"', element)[1] for element in elements)

    site("img/b c.png", photo(1))
    site("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    for name, source in PAGES.items():
        site(name, source)
    model.text = """Zoë's sign: "<b>Fish</b> & [chips] | $2"."""
    before = {name: faulted(name) for name in PAGES}

    records = cli("alt", ".", "--apply", "--json").records

    for name, written in {"index.html": 6, "guide/page.md": 3}.items():
        listed = [each for each in records if (each["page"], each["status"]) == (name, "manual")]
        after = faulted(name)
        assert after == sorted(each["image"] for each in listed)
        assert len(before[name]) > len(after) > 0
        texts = tab.evaluate("[...document.images].map(image => image.alt)")
        assert texts.count(model.text) == written

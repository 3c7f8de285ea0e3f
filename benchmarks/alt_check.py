"""The time that `tellwise alt --check` takes on a generated site, beside only parsing it.

Usage: python -m benchmarks.alt_check [--pages 5000] [--runs 3]

Half the pages are Markdown, a tenth MDX and the rest HTML. Each has images, so none is skipped
unparsed. The command is timed whole, from the interpreter's start, and must list exactly the
planted faults. The peer only reads and parses the pages, with markdown-it-py and html.parser.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from html.parser import HTMLParser
from pathlib import Path
from random import Random

from markdown_it import MarkdownIt

from benchmarks import results

WORDS = "the a river café of stone bridge walks under and old market light with every".split()

# A page's head, then one of its sections; in those, IMAGE is a good image or a faulty one.
MARKDOWN = (
    "---\ntitle: A page\n---\n\n{% include header.html %}\n\n",
    "## TEXT\n\nTEXT *TEXT* [TEXT](../other.md) `code`\nTEXT\n\nIMAGE\n\n- TEXT\n- TEXT\n\n"
    "```html\n<img src='in-code.png'>\n```\n\n| a | b |\n|---|---|\n| TEXT | 2 |\n\n",
)
MDX = (
    "import Note from './note'\n\n",
    "## TEXT\n\nTEXT *TEXT* [TEXT](../other) {props.name}\nTEXT\n\n"
    "<Note kind={{a: 1}}>\n    IMAGE\n\n    TEXT\n</Note>\n\n- TEXT\n- TEXT\n\n",
)
HTML = (
    '<!doctype html><meta charset="utf-8"><title>{{ title }}</title><script>let a = 1</script>\n',
    '<section class="part">\n<h2>TEXT</h2>\n<p>TEXT <em>TEXT</em> <a href="/a">TEXT</a> TEXT</p>\n'
    "<figure>IMAGE</figure>\n<ul><li>TEXT</li><li>TEXT</li></ul>\n<!-- <img src=old.png> -->\n"
    "<table><tr><td>TEXT</td><td>2</td></tr></table>\n</section>\n",
)
# The first of each is good.
IN_BRACKETS = ("![A stone bridge.](a.png)", "![](a.png)", "![image](a.png)")
AS_TAGS = (
    '<img src="a.png" alt="A stone bridge.">',
    "<img src=a.png>",
    "<img src=a.png alt=a.png>",
)
KINDS = [(".md", MARKDOWN, IN_BRACKETS)] * 5 + [(".mdx", MDX, IN_BRACKETS)]
KINDS += [(".html", HTML, AS_TAGS)] * 4


def write_site(folder: Path, pages: int) -> set[tuple[str, int]]:
    """Returns the page and line of each fault."""
    random, faults = Random(0), set()
    for number in range(pages):
        suffix, (source, section), images = KINDS[number % len(KINDS)]
        page = folder / f"part-{number // 100}" / f"page-{number}{suffix}"
        for _ in range(random.randint(2, 10)):
            text = " ".join(random.choices(WORDS, k=14))
            before, after = section.replace("TEXT", text).split("IMAGE")
            (image,) = random.choices(images, weights=(8, 1, 1))
            if image != images[0]:
                faults.add((str(page), (source + before).count("\n") + 1))
            source += before + image + after
        page.parent.mkdir(exist_ok=True)
        page.write_text(source, "utf-8")
    return faults


def check(folder: Path, faults: set[tuple[str, int]]) -> None:
    command = [sys.executable, "-m", "tellwise", "alt", str(folder), "--check", "--json"]
    lines = subprocess.run(command, capture_output=True).stdout.splitlines()
    if {(each["page"], each.get("line")) for each in map(json.loads, lines)} != faults:
        sys.exit("--check did not list exactly the planted faults")


def parse_only(pages: list[Path]) -> None:
    markdown = MarkdownIt().enable("table")
    for page in pages:
        parse = HTMLParser().feed if page.suffix == ".html" else markdown.parse
        parse(page.read_text("utf-8"))


def seconds(work: Callable[[], None], runs: int) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        faults = write_site(folder, options.pages)
        pages = list(folder.glob("*/*"))
        megabytes = sum(page.stat().st_size for page in pages) / 1e6
        print(f"{len(pages)} pages, {megabytes:.1f} MB, {len(faults)} faults")
        ours = seconds(lambda: check(folder, faults), options.runs)
        peer = seconds(lambda: parse_only(pages), options.runs)
    row = {
        "Pages": f"{len(pages):,}",
        "`alt --check`": f"{ours:.1f} s",
        "Only parsing them": f"{peer:.1f} s",
        "Times as fast": f"{peer / ours:.1f}",
    }
    results.store("alt-check", [row], timed=True)


if __name__ == "__main__":
    main()

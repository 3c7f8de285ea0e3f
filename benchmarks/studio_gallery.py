"""How the gallery scrolls and searches with 100,000 photos, beside 1,000.

Usage: python -m benchmarks.studio_gallery [--photos 100000]

The photos are links to one small file, so each has a thumbnail to make. Needs Chromium on PATH.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks import results
from benchmarks.studio_dial import serving
from tellwise import Captioner

_PER_FOLDER = 1000
_SCROLL = """async () => {
  const gallery = document.getElementById("gallery"), gaps = [];
  gallery.scrollTop = gallery.scrollHeight / 3;
  for (let frame = 0, last; frame <= 240; frame++) {
    const now = await new Promise(requestAnimationFrame);
    if (last) gaps.push(now - last);
    last = now;
    gallery.scrollTop += 40;
  }
  return gaps;
}"""


def fill(folder: Path, count: int) -> None:
    for start in range(0, count, _PER_FOLDER):
        (album := folder / str(start // _PER_FOLDER)).mkdir(parents=True)
        Image.linear_gradient("L").save(first := album / f"photo-{start:06}.jpg")
        for number in range(start + 1, min(start + _PER_FOLDER, count)):
            os.link(first, album / f"photo-{number:06}.jpg")


def search(page: Page, name: str) -> float:
    started = time.perf_counter()
    with page.expect_response(lambda response: f"query={name}" in response.url):
        page.get_by_role("searchbox").fill(name)
    page.locator(".card:only-child").wait_for()
    return time.perf_counter() - started


def measure(page: Page, address: str) -> dict[str, float]:
    started = time.perf_counter()
    page.goto(address)
    page.locator(".thumbnail [data-state=load]").first.wait_for()
    opening = time.perf_counter() - started
    gaps = page.evaluate(_SCROLL)
    cards = page.locator(".card").count()
    return {
        "ms to the first thumbnail": opening * 1000,
        "ms a frame, median": statistics.median(gaps),
        "ms a frame, 95th percentile": statistics.quantiles(gaps, n=20)[-1],
        "cards in the page": cards,
        "ms to the first search": search(page, "photo-000777") * 1000,
        "ms to the next": search(page, "photo-000888") * 1000,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    counts, measured = (_PER_FOLDER, parser.parse_args().photos), []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["TELLWISE_CACHE"] = scratch
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for run, count in enumerate(counts):
            fill(folder := Path(scratch, f"photos-{run}"), count)
            with serving(folder, Captioner()) as address, browser.new_page() as page:
                measured.append(measure(page, address))
    rows = [
        {"Photos": f"{count:,}"} | {name: f"{value:.0f}" for name, value in own.items()}
        for count, own in zip(counts, measured, strict=True)
    ]
    results.store("gallery", rows, timed=True)


if __name__ == "__main__":
    main()

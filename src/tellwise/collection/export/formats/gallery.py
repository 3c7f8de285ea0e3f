"""One HTML file that holds its own thumbnails, and loads nothing."""

import base64
import hashlib
import html
import io
from contextlib import closing
from typing import TextIO

from PIL import Image

from tellwise.collection.decoding.pool import decode_ahead
from tellwise.collection.export.formats.tables import Contents
from tellwise.collection.scan.walk import require_reachable
from tellwise.collection.store.database import storable
from tellwise.collection.store.photo import Photo
from tellwise.errors import ImageError
from tellwise.progress import tracked

MOST_PHOTOS = 10_000
_THUMBNAIL = (360, 270)

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.45 system-ui, sans-serif }
body { margin: 0 auto; max-width: 96rem; padding: 1.5rem }
header { align-items: baseline; display: flex; flex-wrap: wrap; gap: .5rem 1rem }
h1 { font-size: 1.5rem; margin: 0; overflow-wrap: anywhere }
input { border: 1px solid GrayText; border-radius: .5rem; font: inherit; margin-left: auto;
  padding: .4rem .75rem; width: min(20rem, 100% - 1.5rem) }
main { display: grid; gap: 2rem 1.25rem; margin-top: 1.5rem;
  grid-template-columns: repeat(auto-fill, minmax(min(17rem, 100%), 1fr)) }
figure { contain-intrinsic-size: auto 20rem; content-visibility: auto; margin: 0;
  overflow-wrap: anywhere }
img { aspect-ratio: 4 / 3; background: #8882; border-radius: .5rem; display: block;
  object-fit: scale-down; width: 100%; height: auto }
p { margin: .5rem 0 0 }
.details { font-size: .9rem }
small, output { color: color-mix(in srgb, CanvasText 70%, Canvas) }
"""
_SCRIPT = """
const figures = [...document.querySelectorAll("figure")];
const texts = figures.map((figure) => figure.textContent.toLowerCase());
document.querySelector("input").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\\s+/);
  figures.forEach((figure, n) => (figure.hidden = !words.every((w) => texts[n].includes(w))));
  const shown = figures.filter((figure) => !figure.hidden).length;
  document.querySelector("output").value = `${shown} of ${figures.length} photos`;
});
"""


def write_gallery(contents: Contents, out: TextIO) -> None:
    photos = list(contents.photos())
    out.write(_top(_escaped(contents.folder.name), len(photos)))
    with closing(decode_ahead(contents.folder, [photo.path for photo in photos])) as images:
        for photo, decoded in zip(tracked("Making thumbnails", photos), images, strict=True):
            if isinstance(decoded, ImageError):
                require_reachable((contents.folder / photo.path).parent)
                contents.failed[photo.path] = str(decoded)
            else:
                out.write(_figure(photo, decoded.image))
    out.write(f"</main>\n<script>{_SCRIPT}</script>\n</body>\n</html>\n")


def _top(title: str, count: int) -> str:
    script = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
    allowed = f"img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script}'"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; {allowed}">
<title>{title}</title>
<style>{_STYLE}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<output>{count:,} photo{"s" * (count != 1)}</output>
<input type="search" aria-label="Search" placeholder="Search captions and names">
</header>
<main>
"""


def _figure(photo: Photo, image: Image.Image) -> str:
    image.thumbnail(_THUMBNAIL)
    image.save(encoded := io.BytesIO(), "JPEG", quality=72, optimize=True)
    source = f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    caption = _escaped(photo.caption or "")
    details = f'<p class="details">{_escaped(photo.description)}</p>' if photo.description else ""
    marks = {
        "by a person": photo.edited,
        "approved": photo.approved,
        "decorative": photo.decorative,
        "misses a limit": photo.unmet,
    }
    note = " · ".join((_escaped(photo.path), *(mark for mark in marks if marks[mark])))
    return (
        f'<figure><img src="{source}" alt="{caption}" loading="lazy">\n'
        f"<figcaption><p>{caption}</p> {details} <small>{note}</small></figcaption></figure>\n"
    )


def _escaped(text: str) -> str:
    return html.escape(storable(text))

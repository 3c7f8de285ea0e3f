"""Small Word, PowerPoint and EPUB files."""

import io
import zipfile

import docx
import pptx
from lxml import etree

DECORATIVE = (
    '<a:extLst xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    '<a:ext uri="{C183D7F6-B498-43B3-948B-1728B52AA6E4}"><adec:decorative val="1" '
    'xmlns:adec="http://schemas.microsoft.com/office/drawing/2017/decorative"/></a:ext></a:extLst>'
)


def mark_decorative(properties):
    properties.append(etree.fromstring(DECORATIVE))


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def word(photo):
    document = docx.Document()
    document.add_picture(io.BytesIO(photo))
    return saved(document)


def powerpoint(photo):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(photo), 0, 0)
    return saved(deck)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return file.getvalue()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def epub(photo, body='<img src="../img/%C3%A9.png"/>'):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/a.opf" '
            'media-type="application/oebps-package+xml"/></rootfiles></container>',
            "OPS/a.opf": '<package><manifest><item id="a" href="text/one%201.xhtml" media-type='
            '"application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
            "OPS/text/one 1.xhtml": '<?xml version="1.0" encoding="UTF-8"?>\n<html xmlns='
            f'"http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>',
            "OPS/img/é.png": photo,
        }
    )

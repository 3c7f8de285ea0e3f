"""Word, PowerPoint, EPUB and notebooks, opened afterwards by their usual readers."""

import base64
import io
import os
import re
import struct
import subprocess
import zipfile
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import docx
import nbformat
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from nbformat import v4
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tellwise.pages.formats.charts import smartart_in_words
from tellwise.pages.formats.xml import parse_xml as parse_xml_tree
from tests.pages.documents import epub, mark_decorative, members_of, powerpoint, saved, word, zipped
from tests.programs import require


def outline(records):
    return [(each["place"], each["status"]) for each in records]


def test_word(cli, site, model, photo):
    document = docx.Document()

    def add(seed, to=document):
        shape = to.add_paragraph().add_run().add_picture(io.BytesIO(photo(seed)))
        return shape._inline.docPr

    document.add_heading("The harbour")
    document.add_paragraph("Boats come in at dawn each day.")
    add(1)
    document.add_paragraph("The old pier", "Caption")
    add(2).set("descr", "Mine")
    mark_decorative(add(3))
    add(4).set("descr", r"C:\Users\Ann Lee\cat.JPG")
    add(5).set("descr", "Picture 5")
    add(6).append(parse_xml(f"<a:hlinkClick {nsdecls('a')}/>"))
    add(7, document.add_table(1, 1).cell(0, 0))
    add(8, header := document.sections[0].header)
    key = document.part.get_or_add_image(io.BytesIO(photo(9)))[0]
    shape = (
        f'<v:shape xmlns:v="urn:schemas-microsoft-com:vml"><v:imagedata r:id="{key}"/></v:shape>'
    )
    document.add_paragraph().add_run()._r.append(
        parse_xml(f"<w:pict {nsdecls('w', 'r')}>{shape}</w:pict>")
    )
    site("a.docx", saved(document))
    site("~$a.docx", "Word's lock")
    assert len(cli("alt", ".", "--check").out.splitlines()) == 7

    model.text = "Photo #."
    assert outline(cli("alt", ".", "--apply", "--json").records) == [
        *(("paragraph 3", "captioned"), ("paragraph 7", "captioned")),
        *(("paragraph 8", "manual"), ("paragraph 9", "manual")),
        *(("paragraph 11", "captioned"), ("paragraph 12", "captioned"), ("header", "captioned")),
    ]
    assert model.contexts[0] == "The harbour\n\nThe old pier\n\nBoats come in at dawn each day."
    document = docx.Document("a.docx")
    texts = [each._inline.docPr.get("descr") for each in document.inline_shapes]
    assert texts == ["Photo 1.", "Mine", None, "Photo 2.", "Picture 5", None, "Photo 3."]
    assert document.element.xpath("//w:pict/*/@alt") == ["Photo 4."]
    header = document.sections[0].header
    assert header._element.xpath("//wp:docPr/@descr") == ["Photo 5."]


def test_powerpoint(cli, site, model, photo):
    deck = pptx.Presentation()
    second, first = (deck.slides.add_slide(deck.slide_layouts[5]).shapes for _ in range(2))
    deck.slides._sldIdLst.insert(0, deck.slides._sldIdLst[1])

    def add(shapes, seed):
        return shapes.add_picture(io.BytesIO(photo(seed)), 0, 0)

    first.title.text = "Our boats"
    add(first, 1).crop_left = 0.5
    first.add_textbox(9**7, 0, 9, 9).text = "Far away"
    first.add_textbox(0, 9**5, 9, 9).text = "The ferry"
    mark_decorative(add(second, 2)._element.nvPicPr.cNvPr)
    add(second.add_group_shape().shapes, 3)
    add((described := second.add_group_shape()).shapes, 4)
    described._element.nvGrpSpPr.cNvPr.set("descr", "Mine")
    (table := CategoryChartData()).categories = ["a"]
    table.add_series("b", [1])
    second.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, table)
    (unnamed := CategoryChartData()).categories = ["Category 1"]
    unnamed.add_series("Series 1", [1])
    second.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, unnamed)
    site("a.pptx", saved(deck))

    records = cli("alt", "a.pptx", "--apply", "--json").records
    assert outline(records) == [
        *(("slide 1", "captioned"), ("slide 2", "captioned"), ("slide 2", "review")),
        ("slide 2", "manual"),
    ]
    assert records[2]["text"] == "Pie chart of b, for a."
    assert (model.seen[0].size, model.contexts[0]) == ((16, 24), "Our boats\n\nThe ferry")
    slides = pptx.Presentation("a.pptx").slides
    texts = [text for slide in slides for text in slide._element.xpath("//p:pic//@descr")]
    assert texts == ["A cat.", "image.png", "A cat.", "image.png"]


@pytest.mark.parametrize(
    ("kind", "title", "series", "categories", "text"),
    [
        ("BAR_STACKED", "Q3 <sales>", ["East", "West"], ["Tea", "Rum"],
         'Stacked bar chart "Q3 <sales>" of East and West, for Tea and Rum.'),
        ("LINE", None, ["Rain"], range(1990, 2021), "Line chart of Rain, from 1990 to 2020."),
        ("LINE", "Rain", ["Rain"], [date(2024, 1, 5), date(2024, 2, 5)], 'Line chart "Rain".'),
        ("COLUMN_CLUSTERED", None, ["Series 1"], list("abcdefg"),
         "Column chart, for a, b, c, d, e, f and g."),
        ("PIE", None, ["Share"], [f"A long name {it}" for it in "abcdefghij"],
         "Pie chart of Share, for A long name " + ", A long name ".join("abcdef") + " and 4 more."),
    ],
)  # fmt: skip
def test_a_chart_that_office_draws_is_told_in_its_own_words(
    cli, site, model, kind, title, series, categories, text
):
    deck, table = pptx.Presentation(), CategoryChartData()
    table.categories = categories
    for name in series:
        table.add_series(name, [1] * len(categories))
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    chart = shapes.add_chart(XL_CHART_TYPE[kind], 0, 0, 9, 9, table).chart
    chart.has_title = bool(title)
    if title:
        chart.chart_title.text_frame.text = title
    site("a.pptx", saved(deck))
    assert [each["status"] for each in cli("alt", ".", "--apply", "--json").records] == ["review"]
    assert pptx.Presentation("a.pptx").slides[0]._element.xpath("//@descr") == [text]
    assert model.seen == []


def test_smartart_is_told_in_its_own_words():
    points = "".join(
        f'<pt modelId="{at}" {kind}><t><p><r><t>{text}</t></r></p></t></pt>'
        for at, (kind, text) in enumerate([("", "Plan"), ('type="sibTrans"', "1"), ("", "Do")])
    )
    assert (
        smartart_in_words(parse_xml_tree(f"<ptLst>{points}</ptLst>")) == "Diagram of Plan and Do."
    )


@pytest.mark.needs("LibreOffice")
def test_libreoffice_shows_the_text(cli, site, model, photo, tmp_path):
    model.text = 'Café "<Mia> & Co" 😀'
    files = {site("a.docx", word(photo(1))): "fodt", site("b.pptx", powerpoint(photo(1))): "fodp"}
    assert cli("alt", ".", "--apply").status == 0
    office = [require("LibreOffice"), f"-env:UserInstallation={tmp_path.as_uri()}/profile"]
    for file, kind in files.items():
        subprocess.run([*office, "--convert-to", kind, file], check=True, capture_output=True)
        converted = ElementTree.parse(file.with_suffix(f".{kind}"))
        assert [each.text for each in converted.findall(".//{*}frame/{*}desc")] == [model.text]


def test_epub_keeps_every_other_member_as_it_was(cli, site, model, photo):
    body = '<h1>Ships</h1><img src="../img/é.png"/>&nbsp;<img src="../../../a.png"/>'
    book = site("a.epub", before := epub(photo(1), body))
    result = cli("alt", ".", "--apply")
    assert result.out.splitlines() == [
        'a.epub: OPS/text/one 1.xhtml:2: captioned: ../img/é.png: "A cat."',
        "a.epub: OPS/text/one 1.xhtml:2: left for a person: ../../../a.png: "
        "its file is not in the book",
    ]
    assert model.contexts == ["Ships"]
    assert book.read_bytes()[30:58] == b"mimetypeapplication/epub+zip"
    old, new = (zipfile.ZipFile(io.BytesIO(each)) for each in (before, book.read_bytes()))
    for was, now in zip(old.infolist(), new.infolist(), strict=True):
        assert (was.filename, was.date_time) == (now.filename, now.date_time)
        assert new.read(now).replace(b' alt="A cat."', b"") == old.read(was)


def test_preview_shows_a_documents_text_and_is_still_a_patch(cli, site, photo):
    document = site("a.docx", before := word(photo(1)))
    page = site("b.md", "![](a.png)\n")
    preview = cli("alt", ".").out
    assert preview.startswith('# a.docx: paragraph 1: captioned: word/media/image1.png: "A cat."')
    subprocess.run(["git", "apply"], input=preview.encode(), check=True)
    assert (document.read_bytes(), page.read_text()) == (before, "![A cat.](a.png)\n")


def claiming(content, size):
    """As if its last member unpacked to this size."""
    at = content.rindex(b"PK\x01\x02") + 24
    return content[:at] + struct.pack("<I", size) + content[at + 4 :]


def test_documents_that_cannot_be_read_are_named_and_untouched(cli, site, photo):
    good = word(photo(1))
    parts = members_of(good)
    body = parts.pop("word/document.xml")
    book = members_of(epub(photo(1)))
    locked = '<e><CipherReference URI="OPS/text/one%201.xhtml"/></e>'
    entities = re.sub(rb"\?>", b'?><!DOCTYPE a [<!ENTITY b SYSTEM "a.png">]>', body, count=1)
    files = {
        "cut.docx": (good[:-99], "truncated"),
        "empty.pptx": (b"", "not a zipped document"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(99), "password"),
        "word.pptx": (good, "of another format"),
        "bomb.docx": (claiming(good, 2 * 10**9), "too large unpacked: 2,001 MB"),
        "long.docx": (claiming(zipped(parts | {"word/document.xml": body}), 10**8), "than 50 MB"),
        "lying.docx": (claiming(zipped(parts | {"word/document.xml": body}), 9), "damaged"),
        "entity.docx": (zipped(parts | {"word/document.xml": entities}), "entities"),
        "broken.docx": (zipped(parts | {"word/document.xml": body[:-9]}), "not valid XML"),
        "signed.docx": (zipped(members_of(good) | {"_xmlsignatures/sig1.xml": ""}), "signed"),
        "drm.epub": (zipped(book | {"META-INF/encryption.xml": locked}), "encrypted"),
    }
    for name, (content, _) in files.items():
        site(name, content)
    result = cli("alt", ".", "--apply", "--json")
    errors = {each["page"]: each["error"] for each in result.records}
    assert result.status == 1 and sorted(os.listdir()) == sorted([*files, "a.png"])
    for name, (content, cause) in files.items():
        assert cause in errors[name] and Path(name).read_bytes() == content


def test_a_document_is_replaced_whole_or_not_at_all(cli, site, model, photo, monkeypatch):
    document = site("a.docx", word(photo(1)))
    model.meanwhile = lambda: site("a.docx", word(photo(2)))
    assert "it changed while" in cli("alt", ".", "--apply").err

    def full(*_):
        raise OSError(28, "No space left on device")

    model.meanwhile, before = lambda: None, document.read_bytes()
    monkeypatch.setattr("shutil.copyfileobj", full)
    assert "no space left" in cli("alt", ".", "--apply").err
    assert (document.read_bytes(), sorted(os.listdir())) == (before, ["a.docx", "a.png"])


@pytest.mark.parametrize("metadata", [{}, {"needs": "a"}, {"image/png": {"width": 1}}, {"a": 1}])
def test_notebook(cli, site, model, photo, metadata):
    def bundle(seed):
        return {"image/png": base64.b64encode(photo(seed)).decode() + "\n"}

    def figure(data, **more):
        return v4.new_output("display_data", data=data | {"text/plain": "<Figure>"}, **more)

    drawing = '<svg viewBox="0 0 9 9">\n<circle r="5"/></svg>'
    cells = [
        v4.new_markdown_cell("# Tides\n\nThe sea rises twice a day here."),
        v4.new_markdown_cell(
            '![cat.png](attachment:cat.png) é "😀"\n<img src="a.png">\n![](attachment:gone.png)',
            attachments={"cat.png": bundle(1)},
        ),
        v4.new_code_cell("'![](a.png)'", outputs=[figure(bundle(2), metadata=metadata)]),
        v4.new_code_cell(outputs=[figure({"image/svg+xml": drawing})]),
        v4.new_code_cell(outputs=[figure(bundle(3), metadata={"image/png": {"alt": "Mine"}})]),
        v4.new_code_cell(outputs=[figure(bundle(4))], metadata={"alt": "Mine"}),
    ]
    nbformat.write(notebook := v4.new_notebook(cells=cells), "a.ipynb")
    model.text = "Café #."
    records = cli("alt", ".", "--apply", "--json").records
    assert [each["place"][-1] for each in records] == list("22234")
    assert "attachment is not found" in records[2]["reason"]
    assert model.contexts[2].startswith("Tides\n\nThe sea rises")

    notebook.cells[1].source = (
        '![Café 1.](attachment:cat.png) é "😀"\n<img src="a.png" alt="Café 2.">\n'
        "![](attachment:gone.png)"
    )
    for cell, kind, text in ((2, "image/png", "Café 3."), (3, "image/svg+xml", "Café 4.")):
        notebook.cells[cell].outputs[0].metadata.setdefault(kind, {})
        notebook.cells[cell].outputs[0].metadata[kind]["alt"] = text
    nbformat.validate(notebook)
    assert Path("a.ipynb").read_text("utf-8") == nbformat.writes(notebook) + "\n"

"""Generated documents and any caption, judged by each format's own reader."""

import base64
import html
import io
import json
import re
from xml.etree import ElementTree

import docx
import nbformat
import pptx
import pytest
from docutils import nodes
from docutils.core import publish_doctree
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4

from tellwise.errors import DataError
from tellwise.pages.page import Page
from tests.pages.conftest import _photo, find_gaps, is_open
from tests.pages.documents import epub, members_of, powerpoint, word, zipped
from tests.pages.test_properties import (
    ATTRIBUTE,
    BRACKETS,
    CAPTIONS,
    MARKDOWN_PAGES,
    SCRAPS,
    joined,
    one_of,
    render,
    wrapped,
)

TEXTS = st.builds("{}\x00\u2028{}".format, CAPTIONS, one_of("\\", '\\"', "]]", "::", "\\u0041"))
LINE_ENDS = one_of("\n", "\r\n")


def plain(text):
    return " ".join(text.replace("\x00", " ").split())


def texts_in_word(content):
    shapes = docx.Document(io.BytesIO(content)).inline_shapes
    return [each._inline.docPr.get("descr") for each in shapes]


def texts_in_powerpoint(content):
    return pptx.Presentation(io.BytesIO(content)).slides[0]._element.xpath("//p:pic//@descr")


def texts_in_epub(content):
    page = ElementTree.fromstring(members_of(content)["OPS/text/one 1.xhtml"])
    return [image.get("alt") for image in page.findall(".//{*}img")]


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    return [
        (folder / "a.docx", members_of(word(_photo(1))), texts_in_word),
        (folder / "a.pptx", members_of(powerpoint(_photo(1))), texts_in_powerpoint),
        (folder / "a.epub", members_of(epub(_photo(1))), texts_in_epub),
    ]


@settings(max_examples=4)
@given(TEXTS, one_of("", "\ufeff"), one_of("", "<!-- é😀 <img/> -->\r\n"), one_of('"', "'"))
def test_in_a_zipped_document_only_one_attribute_changes(documents, text, mark, comment, quote):
    def resaved(content):
        if not re.search(rb"<(?:img|p:pic|w:drawing)\b", content):
            return content
        source = content.decode().replace("?>", f"?>{comment}", 1).replace('"', quote)
        return (mark + source).encode()

    for file, members, read in documents:
        before = {name: resaved(content) for name, content in members.items()}
        file.write_bytes(zipped(before))
        page = Page.read(file)
        page.save(dict.fromkeys(page.gaps, text))
        assert read(file.read_bytes()) == [plain(text)] and Page.read(file).gaps == []
        without = re.compile(rb""" (?:descr|alt)=(?:"[^"]*"|'[^']*')""")
        after = members_of(file.read_bytes())
        assert [(name, without.sub(b"", content)) for name, content in after.items()] == [
            (name, without.sub(b"", content)) for name, content in before.items()
        ]


@settings(max_examples=25)
@given(MARKDOWN_PAGES, TEXTS, st.booleans(), st.booleans(), one_of(None, 1, "\t"), LINE_ENDS)
def test_in_a_notebook_only_alt_text_changes(filled, marked, text, is_ascii, is_split, indent, end):
    cell = re.sub(f"[{BRACKETS}{ATTRIBUTE}]", "", marked)
    figure = v4.new_output("display_data", {"image/png": base64.b64encode(b"a").decode()})
    before = v4.new_notebook(
        cells=[v4.new_markdown_cell(cell), v4.new_code_cell(outputs=[figure])],
    )
    stored = json.loads(nbformat.writes(before, split_lines=is_split))
    source = json.dumps(stored, ensure_ascii=is_ascii, indent=indent).replace("\n", end)

    after = nbformat.reads(filled(source, ".ipynb", text), 4)
    nbformat.validate(after)
    assert after.cells[1].outputs[0].metadata.pop("image/png") == {"alt": plain(text)}
    (tree, empty), (new_tree, texts) = render(cell, ".md"), render(after.cells[0].source, ".md")
    assert (new_tree, texts) == (tree, [plain(text)] * len(empty))
    after.cells[0].source = cell
    assert after == before


def indented(frame, block):
    before, after = frame.split("@")
    margin = re.sub(r"\S", " ", before.rpartition("\n")[2])
    return before + block.replace("\n", f"\n{margin}") + after


RST_PAGES = st.recursive(
    one_of(
        ".. image:: gap.png",
        ".. image::\n  gap.png\n  :width: 2",
        ".. figure:: gap.png\n     :align: left\n\n     A *caption*\n\n     Legend",
        ".. figure:: gap.png\n\n Caption",
        ".. image:: kept.png\n   :alt: Mine",
        "Code::\n\n  .. image:: kept.png",
        "..\n  .. image:: kept.png",
        "é😀 ``.. image:: kept.png``",
    ),
    lambda inner: st.builds(
        indented,
        one_of(
            *("- @", "#. @", ".. note::\n\n   @", "Term\n  @", "A\n\n:Field:\n  @"),
            *(".. container:: a\n\n  @", ".. list-table::\n\n   * - @", ".. [#] A\n\n   @"),
        ),
        joined(inner, "\n\n", 2),
    ),
    max_leaves=4,
)


def doctree(source):
    tree = publish_doctree(source, settings_overrides={"report_level": 5})
    gaps = [each for each in tree.findall(nodes.image) if each["uri"] == "gap.png"]
    texts = [each.attributes.pop("alt", None) for each in gaps]
    return re.sub(r'line="\d+"', "", tree.pformat()), texts


@settings(max_examples=30)
@given(RST_PAGES, TEXTS, LINE_ENDS)
def test_in_restructuredtext_only_alt_text_changes(filled, page, text, line_end):
    before = f"{page}\n".replace("\n", line_end)
    after = filled(before, ".rst", text)
    (tree, empty), (new_tree, texts) = doctree(before), doctree(after)
    assert (new_tree, texts) == (tree, [plain(text)] * len(empty))
    assert re.sub(rf"{line_end} *:alt: {re.escape(plain(text))}", "", after) == before


COMPONENTS = st.recursive(
    one_of(
        f'<img src="gap.png"{ATTRIBUTE} />',
        f"<img\n  title='a > b'\n  src='gap.png'{ATTRIBUTE}\n/>",
        '<img src="kept.png" alt="" />',
        '<a href="/"><img src="kept.png" /></a>',
        "<Icon /><textarea />",
        "It's é😀 &amp;",
    ),
    lambda inner: wrapped(joined(inner, "\n"), "<p>@</p>", "<Card>@</Card>", "<table>@</table>"),
    max_leaves=6,
)
FRAMES = {
    ".tsx": "const A = (): Node => <>{ok && <b>@</b>}</>",
    ".vue": "<template>\n{{ a < b }}@\n</template>",
    ".svelte": "{#if a < b}\n@{/if}",
    ".astro": "---\nconst a = 1\n---\n{a < b && <>@</>}",
}


@settings(max_examples=30)
@given(COMPONENTS, TEXTS, LINE_ENDS)
def test_in_a_component_the_text_is_one_plain_attribute(filled, marked, text, line_end):
    for suffix, frame in FRAMES.items():
        page = frame.replace("@", marked).replace("\n", line_end)
        after = filled(page.replace(ATTRIBUTE, ""), suffix, text)
        value = r""" alt=("[^"{}`$<>\r\n]+"|'[^'{}`$<>\r\n]+')"""
        found = re.fullmatch(re.escape(page).replace(ATTRIBUTE, value), after)
        expected = plain(text).replace("\\", "\u29f5") if suffix == ".astro" else plain(text)
        assert {html.unescape(each[1:-1]) for each in found.groups()} <= {expected}


@given(TEXTS, one_of(("![[a.png|30]]", ".md"), ("| ![[a.png]] |\n|-|", ".md"), ("![](a)", ".qmd")))
def test_no_text_ends_an_embed_or_an_attribute_list(filled, text, page):
    shapes = (
        r"!\[\[a\.png\|[^][|\\]+\|30\]\]",
        r"\| !\[\[a\.png\\\|[^][|\\]+\]\] \|\n\|-\|",
        r'!\[\]\(a\)\{fig-alt="[^"{}\\]+"\}',
    )
    assert re.fullmatch("|".join(shapes), after := filled(*page, text))
    assert find_gaps(after, page[1]) == []


MORE_SCRAPS = one_of(
    *("![[a.png]]", "![[", "]]", "[[", "|30", "![|3](a)", "{.a}", '{fig-alt="', "```{r}\n", ":::"),
    *("#| fig-cap: a\n", ".. image:: a", ".. figure::", "\n   ", ":alt:", ".. |a| image:: a", "::"),
    *(
        ".. raw:: html\n\n  ",
        "<template>",
        "</template>",
        "<script>",
        "${",
        "=>",
        "(",
        ")",
        "'",
        "/",
    ),
    *("{{ site.baseurl }}", "<input type=image src=a>", "<![CDATA[", "=", "<"),
    *("```{image} a\n", ":::{note}\n", "```\n", "---\n", "{{< figure src=a", " >}}"),
)


@settings(max_examples=300)
@given(
    joined(SCRAPS | MORE_SCRAPS, "", 12),
    one_of(".md", ".qmd", ".rst", ".jsx", ".vue", ".svelte", ".astro", ".xhtml"),
)
def test_any_jumble_is_refused_or_only_gains_alt_text(filled, source, suffix):
    try:
        gaps = list(filter(is_open, find_gaps(source, suffix)))
    except DataError:
        assert suffix in (".jsx", ".vue", ".svelte", ".astro")
        return
    assert all(not source[gap.slot.start : gap.slot.end].strip(" \t|") for gap in gaps)
    after = filled(source, suffix, "Ж")
    assert after.count("Ж") == len(gaps)
    assert not any(map(is_open, find_gaps(after, suffix)))

"""Generated pages, judged by parsers that Tellwise does not use."""

import re
from xml.etree.ElementTree import tostring

import jinja2
import tinyhtml5
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from tellwise.errors import DataError
from tests.pages.conftest import find_gaps, is_open

# Where an alt text belongs: in Markdown's brackets, or as an attribute.
BRACKETS, ATTRIBUTE = "\ue000", "\ue001"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)


def one_of(*texts):
    return st.sampled_from(texts)


def joined(parts, separator, most=4):
    return st.lists(parts, min_size=1, max_size=most).map(separator.join)


def wrapped(parts, *frames):
    return st.builds(lambda frame, part: frame.replace("@", part), one_of(*frames), parts)


TAGS = one_of(
    f'<img src="gap.png"{ATTRIBUTE}>',
    f"<IMG width=2 SRC=gap.png{ATTRIBUTE} />",
    f"<img src='gap.png?a=1&amp;b'{ATTRIBUTE}\ttitle='a > b'>",
    '<img src="kept.png" alt="">',
    "<img alt=Mine src=kept.png>",
    '<img src="kept.png" role="presentation">',
    '<a href="/"><img src="kept.png"></a>',
    "<!-- <img src=kept.png> ![](kept.png) -->",
    "plain",
    "é😀&amp;",
)
SPANS = TAGS | one_of(
    f"![{BRACKETS}](gap.png)",
    f'![{BRACKETS}](<gap.png> "A (title)")',
    f"![{BRACKETS}][gap]",
    f"[Home ![{BRACKETS}](gap.png)](/)",
    "![Mine](kept.png)",
    "[![](kept.png)](/)",
    "``![](kept.png)``",
    "\\![](kept.png)",
    *("`", "*", "_", "\\|", "$"),  # each waits for a caption to close it
)
LINES = wrapped(joined(SPANS, " "), "a @ z", "a **b @ y** z", "a ~~b @ y~~ z")
LEAVES = st.one_of(
    joined(LINES, "\n", 2),
    wrapped(LINES, "## @ ##", "@\n---"),
    wrapped(LINES, "| a | b |\n|---|---|\n| @ | c |"),
    wrapped(joined(TAGS, "\n"), "<div>\n@\n</div>", "<table><tr><td>@</td></tr></table>"),
    one_of(
        f'a <img\n  src="gap.png"{ATTRIBUTE}\n  width="2"> z',
        "```html\n<img src=kept.png>\n\n![](kept.png)\n```",
        "## Code\n\n    ![](kept.png)",
        "<!--\n\n![](kept.png)\n\n-->",
    ),
).filter(lambda text: len(re.findall("(?<!`)`(?!`)", text)) < 2)


@st.composite
def blocks(draw):
    text = draw(joined(LEAVES, "\n\n", 2))
    margins = draw(st.lists(one_of(("> ", "> "), ("- ", "  "), ("1. ", "   ")), max_size=2))
    # A tab's width depends on its column, so only the outermost margin has one.
    for first, rest in margins + draw(one_of([], [("1.\t", "\t")])):
        text = first + text.replace("\n", f"\n{rest}")
    return f"{text}\n\n***"


MARKDOWN_PAGES = st.builds(
    "{}\n\nSee[^1]\n\n[^1]: {}\n\n[gap]: gap.png".format, joined(blocks(), "\n\n", 3), TAGS
)
HTML_PAGES = st.recursive(
    TAGS | one_of("<script>'<img src=kept.png>'</script>", "<textarea><img src=kept></textarea>"),
    lambda inner: wrapped(
        joined(inner, "\n"), "<p>@", "<DIV>\n\t@\n</DIV>", "<ul><li>@</ul>", "<table><td>@</table>"
    ),
    max_leaves=8,
)
MARKUP = [*"\\[]()!*_`~|<>&\"'{}%#^$= é😀\n", "{{", "-->", "&amp;", "<b>", "](x)", "*a*", " _a_ "]
# All of it in each caption, so that whatever place a page offers meets the character that it fears.
CAPTIONS = st.permutations(MARKUP).map("".join)
SAVED = st.tuples(one_of("", "\ufeff"), one_of("\n", "\r\n", "\r"), one_of("", "\n"))


def render(source, suffix):
    """The page's tree without the gaps' alt text, and those texts."""
    html = source.removeprefix("\ufeff")
    tree = tinyhtml5.parse(
        MARKDOWN.render(html) if suffix == ".md" else html, namespace_html_elements=False
    )
    gaps = [image for image in tree.iter("img") if image.get("src").startswith("gap")]
    texts = [image.attrib.pop("alt", "") for image in gaps]
    return tostring(tree), texts


def assert_only_alt_text_changes(filled, marked, suffix, caption, saved):
    mark, line_end, ending = saved
    marked = mark + (marked + ending).replace("\n", line_end)
    before = re.sub(f"[{BRACKETS}{ATTRIBUTE}]", "", marked)
    after = filled(before, suffix, caption)

    allowed = re.escape(marked).replace(BRACKETS, r"(?:\\.|[^\]\\\r\n])+")
    allowed = allowed.replace(ATTRIBUTE, r""" alt=(?:"[^"\r\n]+"|'[^'\r\n]+')""")
    assert re.fullmatch(allowed, after)

    (tree_before, empty), (tree_after, texts) = render(before, suffix), render(after, suffix)
    assert tree_after == tree_before
    assert texts == [" ".join(caption.split())] * len(empty)
    assert filled(after, suffix, "Another.") == after


@settings(max_examples=100)
@given(MARKDOWN_PAGES, CAPTIONS, SAVED)
def test_in_markdown_only_alt_text_changes(filled, marked, caption, saved):
    assert_only_alt_text_changes(filled, marked, ".md", caption, saved)


@given(HTML_PAGES, CAPTIONS, SAVED)
def test_in_html_only_alt_text_changes(filled, marked, caption, saved):
    assert_only_alt_text_changes(filled, marked, ".html", caption, saved)


@given(CAPTIONS, one_of("{{ 1 + 1 }}", "{% if", "{# a", "<% a %>", "<?php a"))
def test_a_caption_never_becomes_template_code(filled, caption, code):
    page = filled("![](gap.png) <img src=gap.png>", ".md", caption + code)
    assert jinja2.Template(page).render() == page
    assert not re.search("[{}]|<[%?]", page)


SCRAPS = one_of(
    *(
        "![](a)",
        "![ ][r]",
        "\n[r]: a\n",
        "<img src=a>",
        '<img src="a" />',
        "<img",
        " src=a",
        "<image>",
    ),
    *("\n", "\n\n", "\r", "\r\n", "\t", "    ", "> ", "- ", "```", "`", "|-|", "|", "é", "\ufeff"),
    *("{{", "}}", "{%", "%}", "{", "}", "<!--", "-->", "<div>", "<a href>", "</a>", "<X>", "/>"),
    *("[", "](a)", "\\", '"', ">", "---\n", "a: ", "!!! note\n", "import ", "{% raw %}", "[^1]: "),
)


@settings(max_examples=200)
@given(joined(SCRAPS, "", 16), one_of(".md", ".mdx", ".html"))
def test_any_jumble_is_refused_or_only_gains_alt_text(filled, source, suffix):
    try:
        after = filled(source, suffix, "T")
    except DataError:
        assert suffix == ".mdx" and "{" in source
        return
    undone = re.sub(""" alt=["']T["']""", "", after).replace("![T", "![")
    assert re.sub(r"!\[[ \t]+", "![", source) == re.sub(r"!\[[ \t]+", "![", undone)
    assert not any(map(is_open, find_gaps(after, suffix)))

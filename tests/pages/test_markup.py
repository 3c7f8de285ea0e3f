"""In these pages, § marks where Markdown's text belongs, and ¶ where an alt attribute does."""

import re

import pytest

from tellwise.errors import DataError
from tellwise.pages.placeholders import is_placeholder
from tests.pages.conftest import find_gaps

HTML = [
    '<img src="a.png"¶>',
    '<IMG SRC=a.png¶ CLASS=x><img\n\tsrc = "a.png"¶\n/>',
    '<img data-alt="x" title="alt=y >" src="a.png"¶>',
    '<img src="a.png" alt=""><img src="a.png" alt><img src="a.png" ALT=Mine>',
    '<img src=a role="presentation"><img src=a role=NONE><img src=a aria-label="Mine">',
    '<img src=a aria-labelledby=x><p aria-hidden="TRUE"><img src=a></p>',
    '<img src=a¶ aria-label="" aria-hidden="false">',
    '<img src=a :alt="x"><img src=a v-bind:alt="x"><img src=a [alt]="x"><img src=a th:alt="x">',
    "<!-- <img src=a> --><script>'<img src=a>'</script><style>/*<img src=a>*/</style>",
    '<textarea><img src=a></textarea><p title="<img src=a>">&lt;img src=a&gt;',
    "<noscript><img src=a¶></noscript><template><img src=a¶></template>",
    "<table><tr><td><img src=a¶></td></tr><img src=b¶></table>",
    '<picture><source srcset="a.webp 1x"><img¶></picture><img srcset="a.png 1x, b.png 2x"¶>',
    '<img src="blank.gif" data-src="a.png"¶>',
    '<a href="/">Home <img src=a¶></a><a name="top"><img src=a¶></a>',
    '<a href="/"><img src=a¶><img src=b alt="Home"></a>',
    "<p>é😀\u2028\x0c\x85</p><img src=é.png¶>",
    '---\ncover: <img src="a.png">\n---\n<img src=a¶>',
    '{% if a > b %}<img class="{{ f("x") }}" src="a.png"¶>{% endif %}',
    '{{ "<img src=a>" }}{# <img src=a> #}<%= "<img src=a>" %><?php echo "> <img src=a>" ?>',
    "{% comment %}\n<img src=a>\n{% endcomment %}{{/* }} <img src=a> */}}{{!-- <img src=a> --}}",
    '<img src="a.png" alt="{{ text }}"><img src=a alt="{{ name }}.png">',
    "<script>f = () => {{ </script><img src=a¶><script> }}</script>",
    "<p>Type {{ to open.</p>\n\n<img src=a¶> }}",
]
MARKDOWN = [
    '![§](a.png) ![§](<a b.png> "Title") ![§](a.png?x=1#y)',
    "![§][r] ![§][R] ![r][] ![r] ![][undefined]\n\n[r]: a.png",
    "![Mine](a.png) ![`Mine`](a.png) \\![](a.png) [](a.png)",
    "# ![§](a) #\n\n![§](a)\n===",
    "> - a\n>\n>\t![§](a)\n> 1. ![§](a)\nlazy ![§](a)",
    "| a \\| ![§](a) | b |\n|-|-|\n| `\\|` ![§](a) | <img src=a¶> |",
    "Note[^1]\n\n[^1]: ![§](a)\n\n    More: ![§](a)",
    "`![](a)` ``<img src=a>`` ![§](a)",
    "```\n![](a)\n```\n~~~html\n<img src=a>\n~~~\n\n    ![](a)\n\n\t<img src=a>\n\n![§](a)",
    "<!--\n\n![](a)\n\n-->\n\ntext <!-- ![](a) --> <script> ![](a) </script> ![§](a)",
    "<div>\n![](a)\n<img src=a¶>\n\n![§](a)\n</div>",
    "> text <img\n> src=a¶\n> width=2> <img\n>   src=a¶>",
    "- <div>\n\t<img\n\t\tsrc=a¶>\n  </div>",
    "[Home ![§](a)](/) [<img src=a¶> Home](/) [`Home` ![§](a)](/)",
    "![Mine ![](a)](b)",
    '<span aria-hidden="true">![](a)</span> ![§](a)',
    "é😀 ![§](é.png) 😀 <img src=é¶> `é` {{ é }} ![§](a)",
    "---\ncover: ![](a)\n---\n![§](a)",
    "+++\ncover = '![](a)'\n+++\n![§](a)",
    "---\n\n![§](a)\n\n---\n",
    '{{< note text="![](a)" >}}\n![§](a)\n{{< /note >}} ![{{ text }}](a)',
    "{% highlight md %}\n![](a)\n{% endhighlight %}\n{{< highlight md >}}![](a){{< /highlight >}}",
    "`{{` ![§](a) `}}` `{%` ![§](a) `%}`\n\n# Title {#one}\n\n![§](a) #}",
    "{% raw %}```\n![](a)\n```{% endraw %}\n\n![§](a)",
    '![§](a){width=50%} ![](a){alt="Mine"} ![](a){: alt=""} ![](a){fig-alt="Mine"}',
    '!!! note\n\n    ![§](a)\n\n    === "Tab"\n\n        ![§](a)\n\n            ![](a)',
    '=== "Tab"\n    ```\n    a\n\n    ![](a)\n    ```\n\n```\n!!! note\n\n    ```\n    ![](a)\n```',
    '<figure markdown="span">\n  ![§](a)\n</figure>\n\n<div markdown="0">\n![](a)\n</div>',
]
MDX = [
    "import a from '![](a)'\nexport let b = {\n  c: <img src='a' />,\n\n  d: '![](a)'}\n\n![§](a)",
    "---\ntitle: {\n---\nexport const a = '![](a)'\n\nWe\nimport ![§](a)",
    '<Tabs>\n  <Tab value={1}>\n\n    ![§](a)\n\n      <img src="a"¶ />\n  </Tab>\n</Tabs>',
    "<div>\n![§](a)\n</div>\n\n>     ![§](a)",
    '<Tab>\n    ```jsx\n    {\n\n    <img src="a" />\n    ```\n    ![§](a)\n</Tab>',
    "1. ```\n   ![](a)\n   ```\n2. ![§](a) `{` \\{",
    '{/* ![](a)\n\n} */} {ok && <img src="a" />} {"}" + \'![](a)\'} {`}\n\n![](a)`} ![§](a)',
    "{all.map(a => <p>Don't see https://x</p>)} It's ![§](a)",
    '<img style={{ width: a > 1 ? "1%" : 2 }} src="a"¶ onLoad={() => { go() }} title="{" />',
    '<img src="a" alt={text} /> <Image src="a" /> <Img src="a" />',
    '<iframe src="x" /> <Title>![§](a)</Title> <Code /> <a href="x" /> ![§](a)',
    '<Link to="/">Home <img src="a"¶ /></Link> <>![§](a)</>',
    "<!--\n\n![](a) {\n\n-->\n\n![§](a)",
]
PAGES = [
    *((".html", page) for page in HTML),
    *((".md", page) for page in MARKDOWN),
    *((".mdx", page) for page in MDX),
]


@pytest.mark.parametrize(("suffix", "marked"), PAGES)
def test_text_goes_where_it_belongs_however_the_page_was_saved(filled, suffix, marked):
    for mark, line_end in [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")]:
        saved = mark + marked.replace("\n", line_end)
        source, expected = re.sub("[§¶]", "", saved), saved.replace("§", "T")
        expected = expected.replace("¶", ' alt="T"')
        assert filled(source, suffix) == expected
        assert find_gaps(expected, suffix) == []


def test_blanks_between_brackets_are_no_text(filled):
    assert filled("![ \t](a)\n\n> ![\n> ](a)", ".md") == "![T](a)\n\n> ![T\n> ](a)"


def test_new_attribute_is_quoted_like_its_neighbour(filled):
    assert filled("<img src='a'>", ".html", 'It\'s "x"') == "<img src='a' alt='It&#39;s \"x\"'>"


@pytest.mark.parametrize(
    ("head", "written"),
    [("", "Caf&#233;"), ('<meta charset="UTF-8">', "Café"), ("\ufeff", "Café"), ("é", "Café")],
)
def test_page_of_unknown_encoding_stays_ascii(filled, head, written):
    assert filled(f"{head}<img src=a>", ".html", "Café") == f'{head}<img src=a alt="{written}">'


@pytest.mark.parametrize(
    ("suffix", "source", "reason"),
    [
        (".md", "[![](a)](/)", "link's only content"),
        (".md", "[ **![](a)** ][r]\n\n[r]: /", "link's only content"),
        (".md", "[<img src=a>](/)", "link's only content"),
        (".md", '<a href="/">\n\n![](a)\n\n</a>', "link's only content"),
        (
            ".html",
            "<a href=/> <picture><img src=a></picture>&nbsp;<!-- Home --></a>",
            "link's only",
        ),
        (".html", "<a href=/>{% if a %}<img src=a>{% endif %}</a>", "link's only content"),
        (".mdx", '<Link to={home}>\n  <img src="a" />\n</Link>', "link's only content"),
        (".html", "<button><img src=a></button>", "button's only content"),
        (".html", '<img src="{% static "a.png" %}">', "template sets its address"),
        (".md", "![]({{ page.folder }}/a.png)", "template sets its address"),
        (".md", "![][r]\n\n[r]: {% asset a.png %}", "template sets its address"),
        (".mdx", "<img src={require('./a.png').default} />", "template sets its address"),
        (".mdx", '<img src="a" {...rest} />', "template sets its attributes"),
        (".md", 'a <img src="a"{% if a %} class="b"{% endif %}>', "template sets its attributes"),
        (".html", "<img>", "no address"),
        (".md", "<div><img\n\nsrc=a.png title=b>", "no address"),
        (".html", "<pre><img src=a></pre>", "inside code"),
    ],
)
def test_what_pixels_cannot_settle_has_a_reason(suffix, source, reason):
    (gap,) = find_gaps(source, suffix)
    assert reason in gap.obstacle


def test_mdx_that_cannot_compile_is_refused():
    with pytest.raises(DataError, match=r"never closed, in '\{a \+'"):
        find_gaps("![](a) {a +\n\n![](a)", ".mdx")


@pytest.mark.parametrize(
    "alt",
    [
        *("image", " Image 2 ", "[IMG]", "a photo", "alt text", "Alt-Text", "TODO", "Untitled-1"),
        *("enter image description here", "image.png", "other.JPG", "my cat.png", "IMG_0042"),
        *("DSC01234", "Screenshot 2024-05-01 at 9.41.00 AM", "Pasted image 20240501.png"),
        "https://example.org/cat",
        "A picture containing text\n\nDescription automatically generated",
        "A cat on a bed\n\nAI-generated content may be incorrect.",
    ],
)
def test_placeholders(alt):
    assert is_placeholder(alt, "photos/my%20cat.png?v=2")


@pytest.mark.parametrize(
    ("alt", "address", "expected"),
    [
        ("saturn_rings", "saturn_rings.jpg", True),
        ("saturn-rings-2", "x/saturn-rings-2.jpg", True),
        ("Saturn", "saturn.jpg", False),
        ("T-Rex", "t-rex.jpg", False),
        ("Image of a cat", "a.png", False),
        ("The dialog that saves out.png", "a.png", False),
        ("猫", "a.png", False),
        ("✓", "a.png", False),
        ("2024", "a.png", False),
    ],
)
def test_short_text_is_a_placeholder_only_if_not_meant_for_a_reader(alt, address, expected):
    assert is_placeholder(alt, address) is expected

import pytest

from tellwise.pages.context import contexts_of
from tellwise.pages.gaps import Block, Gap
from tellwise.request import Request

SAYS = "The boats come in at dawn."


@pytest.mark.parametrize(
    ("name", "source", "parts"),
    [
        (
            "a.md",
            f"# Town\n\nOf another part.\n\n## The *port*\n\n{SAYS}\n\n![](a.png 'Pier')\nA",
            ("The port", "Pier", SAYS),
        ),
        ("a.md", f"Of another section.\n# Port\n![](a.png)\n\n{SAYS}", ("Port", SAYS)),
        (
            "a.md",
            f"---\ntitle: 'Port'\n---\n- Another item here\n- {SAYS} ![](a.png)",
            ("Port", SAYS),
        ),
        ("a.md", "```\nA sample of code here\n```\n![](a.png)\n\nFig. 2: Pier", ("Fig. 2: Pier",)),
        ("a.md", "The boats {{ a }}come\nin at dawn.\n\n![[a.png]]", (SAYS,)),
        ("a.md", f"{'A long tale. ' * 99}{SAYS}\n\n![](a.png)", (f"{'A long tale. ' * 28}{SAYS}",)),
        (
            "a.html",
            f"<h1>Port</h1><div>{SAYS}</div><nav>Home, News, About us</nav><script>a = 'b c d e'"
            "</script><figure><figcaption>Pier</figcaption><img src=a.png></figure>",
            ("Port", "Pier", SAYS),
        ),
        (
            "a.html",
            "<li><h3>Farm</h3><p>The cows come home at dusk.</li>"
            f"<li><div><img src=a.png></div><h3>Port</h3><p>{SAYS}</li>",
            ("Port", SAYS),
        ),
        (
            "a.md",
            f'{SAYS}\n\n<div><img src=b alt=B><div class="thecap">Of another picture</div></div>'
            '<div class="wp-caption"><img src=a.png><p class="wp-caption-text">A <b>pier</b></div>',
            ("A pier", SAYS),
        ),
        ("a.md", f"{SAYS}\n\n![](a.png)\n*Pier*", ("Pier", SAYS)),
        ("a.md", f"![](a.png)\n\n<small>Pier</small>\n\n*The* {SAYS}", ("Pier", f"The {SAYS}")),
        ("a.md", f"{SAYS}\n\nFigure 1. Pier\n\n![](a.png)", ("Figure 1. Pier", SAYS)),
        ("a.md", f"> [!info]- {SAYS}\n\n$$\nf(x) = a + b + c + d\n$$\n\n![](a.png)", (SAYS,)),
        ("a.md", f"{SAYS}\n```{{figure}} a.png\n:name: a\n\nThe\npier\n```", ("The pier", SAYS)),
        ("a.md", f'{SAYS}\n\n{{{{< figure src="a.png" title="Pier" >}}}}', ("Pier", SAYS)),
        (
            "a.md",
            f"# Port {{ #p }}\n\n{SAYS}\n\n"
            "It looks like this:\n\n<img src=a.png>\n\nOf the next picture",
            ("Port", f"{SAYS} It looks like this:"),
        ),
        ("a.qmd", f"# Port {{#sec-a}}\n\n{SAYS}\n\n![Pier](a.png)", ("Port", "Pier", SAYS)),
        (
            "a.rst",
            "Port\n====\n\nThe :ref:`boats <b>` come in at *dawn*.\n\n.. figure:: a.png\n\n   Pier",
            ("Port", "Pier", SAYS),
        ),
        ("a.tsx", f'<><h2>Port</h2><p>{SAYS}{{a}}</p><img src="a.png" /></>', ("Port", SAYS)),
        (
            "a.svelte",
            f'<h2>Port</h2>{{#if a}}<p>{SAYS}</p><img src="a.png">{{/if}}',
            ("Port", SAYS),
        ),
    ],
)
def test_the_model_is_told_the_heading_caption_and_paragraph(cli, site, model, name, source, parts):
    site(name, source)
    (record,) = cli("alt", ".", "--json").records
    assert model.contexts == [record["context"]] == ["\n\n".join(parts)]


def test_a_note_is_headed_by_its_name_and_a_video_in_it_is_no_image(cli, site):
    site(".obsidian/app.json", "{}")
    site("Port.md", "![](https://www.youtube.com/watch?v=a) ![](talk.mp4) ![[a.png]]")
    assert [each["context"] for each in cli("alt", ".", "--json").records] == ["Port"]


def test_a_record_has_the_kind_and_the_text_that_was_read(cli, site, model):
    site("a.md", "![](a.png)")
    model.read = {"kind": "logo", "printed": ("Acme",)}
    (record,) = cli("alt", ".", "--json").records
    assert (record["kind"], record["printed"]) == ("logo", ["Acme"])


def test_the_users_context_comes_first(cli, site, model):
    site("a.md", "# Port\n![](a.png)")
    cli("alt", ".", "--context", "A guide to Bergen")
    assert model.contexts == ["A guide to Bergen\n\nPort"]


def test_a_picture_is_captioned_for_each_context_unless_it_is_everywhere(cli, site, model, photo):
    site("logo.png", photo(1))
    for number in range(4):
        site(f"{number}.md", f"# Page {number}\n![](logo.png)\n# Part {number % 2}\n![](a.png)")
    assert len(cli("alt", ".", "--json").records) == 8
    assert model.contexts == [None, "Part 0", "Part 1"]


def test_a_title_that_is_not_valid_text_is_still_a_context():
    """Obsidian's is the file's name, which may be in any encoding."""
    gap = Gap(0, "a.png", None)
    context = contexts_of([Block("heading", "Caf\udce9 menu"), gap])[gap]
    assert Request.of(context=str(context)).context == "Caf menu"

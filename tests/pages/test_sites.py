"""Where generators look for pictures, and what a check says of files that it did not read."""

import io
from pathlib import Path

import pytest
from PIL import Image

MKDOCS = "docs_dir: doc\nemoji: !!python/name:material.twemoji\nkey: !ENV [A, b]\n"


@pytest.mark.parametrize(
    ("marker", "page", "image", "right", "wrong"),
    [
        (MKDOCS, "doc/a/b.md", '<img src="../img/x.png">', "doc/a/img/x.png", "doc/img/x.png"),
        (MKDOCS, "doc/a/b.md", "![](../img/x.png)", "doc/img/x.png", "doc/a/img/x.png"),
        (MKDOCS, "doc/a/index.md", '<img src="../x.png">', "doc/x.png", "doc/a/x.png"),
        (MKDOCS, "b.md", '<img src="x.png">', "x.png", "b/x.png"),
        (MKDOCS, "doc/b.md", '<img src="/x.png">', "doc/x.png", "x.png"),
        (f"{MKDOCS}site_url: //a/p/", "doc/b.md", "<img src=/p/x.png>", "doc/x.png", "p/x.png"),
        (f"{MKDOCS}use_directory_urls: false", "doc/b.md", "<img src=x.png>", "doc/x.png", "x.png"),
        ("w/_config.yml", "w/_posts/b.md", "![]({{ site.baseurl }}/x.png)", "w/x.png", "x.png"),
        ("w/_config.yml", "w/b.md", "![]({{ 'x.png' | relative_url }})", "w/x.png", "x.png"),
        ("w/_config.yml", "w/b.md", "![](/blog/x.png)", "w/x.png", "x.png"),
        ("hugo.toml", "content/b.md", "![](/x.png)", "static/x.png", "content/x.png"),
        ("w/conf.py", "w/a/b.rst", ".. image:: /x.*", "w/x.png", "w/a/x.png"),
        ("package.json", "src/b.jsx", '<img src="/x.png" />', "public/x.png", "src/x.png"),
        ("package.json", "src/a/b.astro", '<img src="@/x.png" />', "src/x.png", "src/a/x.png"),
        ("v/.obsidian/a", "v/a/b.md", "![[X 1%20.png]]", "v/c/x 1%20.png", "c/x 1%20.png"),
        ("v/.obsidian/a", "v/a/b.md", "%% ![](y.png) %% ![90](x.png)", "v/x.png", "v/c/x.png"),
    ],
)
def test_the_picture_is_the_one_that_the_site_shows(
    cli, site, model, photo, marker, page, image, right, wrong
):
    site(*(("mkdocs.yml", marker) if "\n" in marker else (marker, "baseurl: /blog")))
    site(page, image)
    site(right, photo(1))
    site(wrong, photo(2))
    assert [each["status"] for each in cli("alt", ".", "--json").records] == ["captioned"]
    assert model.seen[0].tobytes() == Image.open(io.BytesIO(photo(1))).tobytes()


def test_a_tag_that_mkdocs_would_show_broken_is_not_captioned(cli, site, photo):
    site("mkdocs.yml", "site_name: A")
    site("docs/x.png", photo(1))
    site("docs/b.md", '<img src="x.png">')
    assert "MkDocs serves this page as b/" in cli("alt", "docs", "--json").records[0]["reason"]


def test_no_project_leads_outside_the_root(cli, site, model, photo):
    site("../.obsidian/a", "")
    site("../x.png", photo(1))
    site("b.md", "![[x.png]] ![](/x.png)")
    assert [each["status"] for each in cli("alt", ".", "--json").records] == ["manual"] * 2
    assert model.seen == []


def test_an_image_button_gets_text_that_needs_review(cli, site):
    page = site("a.html", "<input type=image src=a.png>")
    (record,) = cli("alt", ".", "--apply", "--json").records
    assert "what the button does" in record["reason"] and 'alt="A cat."' in page.read_text()


def test_check_fails_on_what_it_did_not_read_until_that_is_excluded(cli, site):
    for name in ("a.pdf", "in/b.PDF", "c.odt", "notes.txt", "server.key", "plain.php"):
        site(name, "no")
    site("view.php", "<img src=a>")
    site("lib.js", "a = '<img src=a>'")
    site("good.md", "![A cat](a.png)")
    result = cli("alt", ".", "--check")
    assert result.status == 1 and "error: in/b.PDF: skipped" in result.err
    assert "Read 1 page:" in result.err and "Skipped 4 documents" in result.err
    assert "2 PDF (.pdf), 1 OpenDocument (.odt), 1 template (.php)." in result.err
    assert "add --exclude '*.PDF' --exclude '*.odt' --exclude '*.pdf' --exclude" in result.err
    assert cli("alt", "a.pdf", "--check", "--json").records[0]["skipped"] == "PDF"

    excluded = [
        word for each in ("*.pdf", "in/", "./c.odt", "*.php") for word in ("--exclude", each)
    ]
    for paths in (["."], [Path.cwd()], ["a.pdf", "in/b.PDF", "good.md"]):
        assert cli("alt", *paths, "--check", *excluded).status == 0
    preview = cli("alt", ".")
    assert preview.status == 0 and "Skipped 4 documents" in preview.err


def test_check_fails_on_a_folder_with_nothing_to_read(cli, site):
    site("lib/a.js", "")
    site("lib/notes.txt", "![](a.png)")
    result = cli("alt", "lib", "--check")
    assert result.status == 1 and "lib: it holds no page or document" in result.err
    assert cli("alt", "lib").status == 0


def test_check_counts_the_images_that_it_cannot_judge(cli, site):
    site("a.jsx", "<img {...props} />")
    result = cli("alt", ".", "--check")
    assert result.status == 0 and "Not checked: 1 image whose attributes" in result.err


def test_a_script_is_read_if_it_holds_jsx(cli, site):
    site("App.js", 'export default () => (\n  <img src="a.png" />\n)')
    assert cli("alt", ".", "--check").out == "App.js:2: missing alt text: a.png\n"


def test_annotations_for_github(cli, site, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd().parent))
    site("a,b:c.html", '\n<img src="50%\n::stop-commands::x">')
    site("d.pdf", "")
    result = cli("alt", ".", "--check", "--format", "github")
    assert result.status == 1 and result.out.splitlines() == [
        "::error file=site/a%2Cb%3Ac.html,line=2,title=Alt text::"
        "missing alt text: 50%25%0A::stop-commands::x",
        "::error file=site/d.pdf,title=Alt text::"
        "skipped: PDF files are not read, so its images are not checked",
    ]

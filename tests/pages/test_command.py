import base64
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tellwise import Claim
from tellwise.collection.scan.refresh import refresh
from tellwise.collection.store.collection import Collection
from tellwise.collection.store.edits import edit


def read(name):
    return Path(name).read_bytes().decode()


def test_diff_changes_nothing_and_is_a_patch_for_what_apply_writes(cli, site):
    pages = {
        "crlf.md": "\ufeff# Café\r\n\r\n![](a.png)\r\n",
        "old mac.md": "a\r\r![](a.png)\r",
        "in/no-end.html": "<p>\x0c\u2028</p>\n<img src=/a.png>",
        'odd "\x1b.md': "![](a.png)\n",
    }
    for name, source in pages.items():
        site(name, source)
    preview = cli("alt", ".")
    assert preview.status == 0 and "4 to write with --apply" in preview.err
    assert "\x1b" not in preview.out
    assert {name: read(name) for name in pages} == pages

    assert cli("alt", ".", "--apply").status == 0
    assert read("crlf.md") == "\ufeff# Café\r\n\r\n![A cat.](a.png)\r\n"
    assert all("A cat." in read(name) for name in pages)
    subprocess.run(["git", "apply", "--reverse"], input=preview.out.encode(), check=True)
    assert {name: read(name) for name in pages} == pages


def test_second_run_changes_nothing_and_captions_nothing(cli, site, model):
    page = site("page.md", "![](a.png) <img src=a.png>")
    assert 'page.md:1: captioned: a.png: "A cat."' in cli("alt", ".", "--apply").out
    before = page.stat()
    assert cli("alt", ".", "--apply").out == cli("alt", ".").out == ""
    assert (page.stat().st_ino, page.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert len(model.seen) == 1
    assert cli("alt", ".", "--check").status == 0


def test_each_distinct_picture_is_captioned_once(cli, site, model, photo):
    model.text = "Photo #."
    site("copy.png", photo(0))
    site("b.png", photo(1))
    site("bad.png", "no")
    site("c.png", photo(2))
    inline = f"data:image/png;base64,{base64.b64encode(photo(1)).decode()}"
    site("1.md", f"![](a.png) ![](bad.png) ![](b.png) ![](copy.png) ![]({inline})")
    site("2.html", "<img src=c.png><img src=./a.png>")
    texts = [record["text"] for record in cli("alt", ".", "--json").records]
    assert texts == ["Photo 1.", None, "Photo 2.", "Photo 1.", "Photo 2.", "Photo 3.", "Photo 1."]
    assert len(model.seen) == 3


def test_style_is_the_alt_text_preset_unless_told_otherwise(cli, site, model):
    site("page.md", "![](a.png)")
    cli("alt", ".", "--words", "7-9")
    assert (model.style["preset"], model.style["words"]) == ("alt-text", "7-9")
    cli("alt", ".", "--preset", "news")
    assert model.style["preset"] == "news"


def test_approved_text_wins_and_decorative_is_an_empty_alt(cli, site, model, photo):
    site("rule.png", photo(1))
    site("draft.png", photo(2))
    texts = {"a.png": ("Ann's [cat]", True), "rule.png": ("", True), "draft.png": ("No", False)}
    with Collection(Path()) as collection:
        refresh(collection)
        for name, (text, approved) in texts.items():
            known = collection.at(name)
            edit(collection, known.id, known.revision, caption=text, approved=approved)
    site("page.md", "![](a.png) <img src=rule.png> ![](rule.png) ![](draft.png)")
    records = cli("alt", ".", "--apply", "--json").records
    assert [each["status"] for each in records] == ["approved", "approved", "manual", "captioned"]
    assert read("page.md") == (
        '![Ann\'s \\[cat\\]](a.png) <img src=rule.png alt=""> ![](rule.png) ![A cat.](draft.png)'
    )
    assert len(model.seen) == 1


@pytest.mark.parametrize(
    "image",
    [
        "![](<../img/é b.png>)",
        "![](../img/%C3%A9%20b.png?v=2#top)",
        "![](/img/é%20b.png)",
        '<img src=" ..\\img\\&eacute; b.png ">',
        '<img srcset="../img/é%20b.png 1x, none.png 2x">',
        '<picture><source srcset="../img/é%20b.png, none.png 2x"><img></picture>',
        '<img src="data:," data-src="../img/é b.png">',
        '<base href="/img/index.html"><img src="é b.png">',
    ],
)
def test_addresses_lead_where_a_browser_would_go(cli, site, photo, image):
    site("img/é b.png", photo(1))
    site("docs/page.md", image)
    for paths in (".", "docs/page.md"):
        assert [each["status"] for each in cli("alt", paths, "--json").records] == ["captioned"]


def test_root_and_folder_both_hold_pictures(cli, site, photo):
    site("static/b.png", photo(1))
    site("content/c.png", photo(2))
    site("content/page.md", "![](/b.png) ![](c.png) ![](../a.png)")
    records = cli("alt", "content", "--root", "static", "--json").records
    assert [each["status"] for each in records] == ["captioned", "captioned", "manual"]


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("https://example.invalid/a.png", "remote"),
        ("//example.invalid/a.png", "remote"),
        ("logo.SVG?v=1", "damaged SVG"),
        ("data:image/svg+xml,%3Csvg/%3E", "blank"),
        ("none.png", "not found"),
        ("/none.png", "--root"),
        ("#top", "not found"),
        ("loop.png", "not found"),
        ("a" * 300, "not found"),
        ("a%00.png", "not a valid path"),
        ("../outside.png", "outside the root"),
        ("/%2e%2e/outside.png", "outside the root"),
        ("link.png", "outside the root"),
        ("C:\\Users\\me\\a.png", "outside the root"),
        ("file:///a.png", "outside the root"),
        ("page.html", "cannot be read: not an image"),
        ("data:image/png;base64,A", "damaged"),
        ("spacer.gif", "spacer"),
    ],
)
def test_pictures_out_of_reach_are_left_for_a_person(cli, site, model, photo, address, reason):
    site("../outside.png", photo(1))
    site("logo.SVG", "<svg><g>")
    Path("link.png").symlink_to("../outside.png")
    Path("loop.png").symlink_to("loop.png")
    Image.new("P", (1, 1)).save("spacer.gif")
    site("page.html", source := f'\n<img src="{address}">')
    result = cli("alt", ".", "--apply")
    assert result.out.startswith("page.html:2: left for a person: ") and reason in result.out
    assert (result.status, read("page.html"), model.seen) == (0, source, [])


def test_doubtful_captions_are_written_and_flagged(cli, site, model):
    chart = Image.new("RGB", (80, 60), "white")
    for left in (10, 30, 50):
        chart.paste("navy", (left, left, left + 10, 58))
    chart.save("bars.png")
    site("page.md", "![](bars.png)\n![](a.png)")
    assert [each["status"] for each in cli("alt", ".", "--json").records] == ["review", "captioned"]
    assert "page.md:1: needs review: bars.png" in cli("alt", ".").err

    model.text, model.unmet = "A screenshot of a game.", ("23 characters, over 20",)
    flagged = cli("alt", ".", "--apply", "--json").records[1]
    assert "screenshot, chart or diagram" in flagged["reason"] and "over 20" in flagged["reason"]
    assert read("page.md").count(model.text) == 2


def test_a_claim_that_is_still_doubted_needs_review(cli, site, model):
    site("page.md", "![](a.png)")
    model.claims = (Claim("cat", (2, 5), "object", 0.2, False),)
    (record,) = cli("alt", ".", "--effort", "careful", "--json").records
    assert record["status"] == "review" and '"cat" (object)' in record["reason"]
    assert model.style["effort"] == "careful"


def test_photo_on_a_plain_background_is_not_flagged(cli, site, examples):
    canvas = Image.new("RGB", (1200, 1000), "white")
    canvas.paste(Image.open(examples / "coffee.jpg"), (100, 100))
    canvas.save("product.png")
    site("page.md", "![](product.png)")
    assert cli("alt", ".", "--json").records[0]["status"] == "captioned"


def test_check_lists_each_line_and_fails(cli, site):
    site("a.md", "---\r\na: 1\r\n---\r\n![](none.png)\r![a.png](a.png)\n![Mine](a.png)")
    site("b.html", '<img src=a alt="">\n<img src=a {{ more }}>\n<a href=/><img\nsrc="{{ b }}"></a>')
    result = cli("alt", ".", "--check")
    assert result.status == 1
    assert result.out.splitlines() == [
        "a.md:4: missing alt text: none.png",
        'a.md:5: placeholder alt text "a.png": a.png',
        "b.html:3: missing alt text: {...}",
    ]
    assert "Read 2 pages: 2 missing, 1 with a placeholder." in result.err
    assert cli("alt", "a.md", "--check", "--json").records[1] == {
        "page": "a.md",
        "line": 5,
        "image": "a.png",
        "status": "placeholder",
        "text": "a.png",
        "reason": None,
    }


def test_check_loads_no_model(site, python):
    site("page.md", "![](a.png)")
    printed = python(
        "import sys, contextlib, tellwise.cli\n"
        "with contextlib.suppress(SystemExit): tellwise.cli.main(['alt', '.', '--check'])\n"
        "print(sys.modules.keys() & {'tellwise.captioner', 'openvino', 'torch', 'PIL'})"
    )
    assert printed == "page.md:1: missing alt text: a.png\nset()\n"


@pytest.mark.parametrize("mode", ["--check", "--apply"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_page_that_is_not_utf8_is_named_and_untouched(cli, site, encoding, mode):
    content = ("![](a.png)\n" + "Café" * (encoding == "cp1252")).encode(encoding)
    bad = site("bad.md", content)
    site("good.md", "![](a.png)")
    result = cli("alt", ".", mode)
    assert (result.status, bad.read_bytes()) == (1, content)
    assert "error: bad.md: not" in result.err and "UTF-8" in result.err
    assert result.out.startswith("good.md:1: ")


def test_unreadable_pages_are_named(cli, site):
    os.mkfifo("pipe.md")
    Path("gone.md").symlink_to("none.md")
    os.truncate(site("huge.md", ""), 51_000_000)
    result = cli("alt", ".", "a.png", "--check", "--json")
    assert result.status == 1
    assert {each["page"]: each["error"].partition(":")[0] for each in result.records} == {
        "huge.md": "larger than 50 MB",
        "pipe.md": "not a regular file",
        "gone.md": "no such file or directory",
        "a.png": "not a page",
    }


def test_only_the_sites_own_pages_are_read_and_each_once(cli, site):
    own = ["B.MDX", "docs/a.markdown", "docs/keep.htm", "z.md"]
    others = [".git/a.md", "node_modules/a/a.md", "env/a.md", "_site/a.html", "docs/made.htm"]
    for name in [*own, *others, "docs/b/c/a.md", "a.txt", "../far/a.md"]:
        site(name, '<img src="a.png" />')
    site("env/pyvenv.cfg", "")
    site(".gitignore", "_site/\r\n*.htm\r\n/docs/b/c/\r\n")
    site("docs/.gitignore", "!keep.htm")
    for link, target in {"a.md": "z.md", "far.md": "../far/a.md", "far": "../far"}.items():
        Path(link).symlink_to(target)
    result = cli("alt", ".", "docs", "docs/b", "z.md", "--check", "--json")
    assert [each["page"] for each in result.records] == own
    assert "skipped 'far.md'" in result.err
    assert len(cli("alt", "_site", ".git/a.md", "--check", "--json").records) == 2


def test_writing_keeps_links_and_modes(cli, site):
    site("real.md", "![](a.png)").chmod(0o751)
    site("locked.md", "![](a.png)").chmod(0o444)
    Path("link.md").symlink_to("real.md")
    result = cli("alt", "link.md", "locked.md", "--apply")
    assert Path("link.md").is_symlink() and Path("real.md").stat().st_mode & 0o777 == 0o751
    assert (read("real.md"), read("locked.md")) == ("![A cat.](a.png)", "![](a.png)")
    assert result.status == 1 and "locked.md: it is read-only" in result.err


def test_page_edited_while_the_model_ran_keeps_the_edit(cli, site, model):
    site("1.md", "![](a.png)")
    site("2.md", "![](a.png)")
    model.meanwhile = lambda: site("1.md", "New. ![](a.png)")
    result = cli("alt", ".", "--apply")
    assert (read("1.md"), read("2.md")) == ("New. ![](a.png)", "![A cat.](a.png)")
    assert result.status == 1 and "1.md: it changed while" in result.err
    assert "1.md" not in result.out


def test_failed_write_leaves_the_page_whole(cli, site, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    site("page.md", "![](a.png)")
    monkeypatch.setattr(os, "fsync", full)
    assert "page.md: no space left" in cli("alt", ".", "--apply").err
    assert (read("page.md"), sorted(os.listdir())) == ("![](a.png)", ["a.png", "page.md"])


def test_stopped_run_keeps_the_pages_that_were_done(cli, site, model, photo):
    def stop_at_second():
        if len(model.seen) == 2:
            raise KeyboardInterrupt

    site("1.md", "![](a.png)")
    site("2.md", "![](b.png)")
    site("b.png", photo(1))
    model.meanwhile = stop_at_second
    assert cli("alt", ".", "--apply").status != 0
    assert (read("1.md"), read("2.md")) == ("![A cat.](a.png)", "![](b.png)")


def test_progress_bar_leaves_redirected_output_alone(cli, site, monkeypatch):
    site("page.md", "![](a.png)")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    result = cli("alt", ".", "--json")
    assert "Captioning" in result.err and len(result.records) == 1


def test_pages_cannot_steer_the_terminal(cli, site, monkeypatch):
    site("page.md", "\x1b[2J ![](a.png) <img src='\x1b[2J'>")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for mode in ([], ["--check"], ["--apply"]):
        result = cli("alt", ".", *mode)
        assert "\\x1b[2J" in result.out and "\x1b[2J" not in result.out + result.err


@pytest.mark.parametrize("call", ["none", ". --check --apply", ". --root none", ". --words 2"])
def test_wrong_calls_exit_with_2(cli, site, call):
    result = cli("alt", *call.split())
    assert (result.status, result.out) == (2, "")


def test_with_a_real_captioner(cli, tiny_model, tmp_path, photo):
    (tmp_path / "a.png").write_bytes(photo(0))
    page = tmp_path / "page.md"
    page.write_text("![](a.png)\n")
    (record,) = cli("alt", page, "--apply", "--prefix", "Ours:", "--json").records
    assert record["text"].startswith("Ours:") and page.read_text().startswith("![Ours:")


def test_a_picture_that_is_blank_or_crashes_the_decoder_is_left_for_a_person(
    cli, site, model, photo, faulty_decoder
):
    site("crash.png", photo(1))
    Image.new("RGB", (600, 240), "white").save("blank.png")
    site("page.md", "![](crash.png) ![](blank.png) ![](a.png)")
    assert [record["reason"] for record in cli("alt", ".", "--json").records] == [
        "it cannot be read: the decoder crashed on it",
        'it is blank, so it may need alt=""',
        None,
    ]
    assert len(model.seen) == 1

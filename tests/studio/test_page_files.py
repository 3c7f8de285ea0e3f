"""The page and a person's files: sidecars, exports and dropped folders."""

import json
import re
from dataclasses import replace
from itertools import combinations

from PIL import Image
from playwright.sync_api import expect

from tests.studio.bench import Bench
from tests.studio.serving import serving, until

# As the first release left it in the browser, with the server gone in the middle of typing.
UNSENT_OF_VERSION_1 = (
    '{"id":2,"revision":2,"wasBlank":false,"steps":[{"change":{"caption":"Edited in the studio. "},'
    '"amend":false,"sent":true},{"change":{"caption":"Edited in the studio. Unsent."},'
    '"amend":true},{"change":{"approved":true},"amend":false}],'
    '"trouble":"the studio is not answering"}'
)

_DROP_A_FOLDER = """(files) => {
    const entries = Object.entries(files).map(([name, bytes]) => ({
        name, isFile: true, fullPath: `/set/${name}`,
        file: (give) => give(new File([new Uint8Array(bytes)], name)),
    }));
    const reader = { readEntries: (give) => give(entries.splice(0)) };
    const folder = { name: "set", isDirectory: true, createReader: () => reader };
    const items = [{ kind: "file", webkitGetAsEntry: () => folder }];
    const dataTransfer = { types: ["Files"], items };
    dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
}"""


def test_sidecars_are_synced_both_ways_and_only_a_clash_asks(page, folder, axe):
    Image.new("RGB", (9, 9)).save(folder / "trip/c.png")
    (folder / "a.txt").write_text("A wall")
    (folder / "b.txt").write_bytes("Café".encode("cp1252"))
    (folder / "metadata.jsonl").write_text("{}")
    with serving(folder) as studio:
        bench = Bench(page, studio)
        bench.type(", teal")
        expect(page.locator("#beside")).to_contain_text("a.txt takes this text when you export.")
        (folder / "a.txt").write_text("A wall, outside")
        bench.reload()
        expect(page.locator("#clashes .sentence")).to_have_text(["A wall, outside", "A wall, teal"])
        expect(page.locator("#attention")).to_contain_text("3 files need a look")
        bench.button("Show").click()
        dialog = page.get_by_role("dialog")
        expect(dialog.get_by_role("listitem")).to_have_text(
            [
                re.compile("b.txt: it is not UTF-8"),
                "trip/c.txt: c.jpg and c.png would share it; rename one",
            ]
        )
        assert axe(page) == {}
        dialog.get_by_role("button", name="Use the studio's").click()
        expect(dialog.locator(".clash")).to_have_count(0)
        assert (folder / "a.txt").read_text() == "A wall, teal\n"
        page.keyboard.press("Escape")

        bench.type("!")
        bench.button("Write as I type").click()
        bench.type("?")
        until(lambda: (folder / "a.txt").read_text() == "A wall, teal!?\n", page)
        (folder / "a.txt").write_text("A wall, tagged")
        page.evaluate("dispatchEvent(new Event('focus'))")
        bench.shows("A wall, tagged", "Imported")

        bench.button("Export").click()
        page.get_by_role("checkbox", name="JSON Lines").check()
        bench.button("Write to the folder").click()
        expect(page.locator("#exported")).to_contain_text("metadata.jsonl: not written")
        assert "--" not in page.locator("#exported").text_content()
        bench.button("Replace metadata.jsonl").click()
        expect(page.locator("#exported")).to_contain_text("Wrote 1 file")
        assert json.loads((folder / "metadata.jsonl").read_text())["text"] == "A wall, tagged"
        assert (folder / "b.txt").read_bytes() == b"Caf\xe9"


def test_a_dropped_folder_brings_its_text_files_and_every_failure_is_named(page, studio, folder):
    bench = Bench(page, studio)
    picture = (folder / "b.png").read_bytes()
    files = {"new.png": picture, "new.txt": "Café\r\n".encode("utf-8-sig"), "b.png": picture}
    files |= {"README.txt": b"Notes", "one.jpg": b"?", "two.jpg": b"", "three.pdf": b"?"}
    page.evaluate(_DROP_A_FOLDER, {name: list(content) for name, content in files.items()})
    bench.shows("Café", "Imported")
    failed, added = page.locator(".toast").first, page.locator(".toast").last
    expect(failed.locator("li")).to_contain_text(["set/one.jpg:", "set/two.jpg:", "set/three.pdf:"])
    expect(added).to_have_text("Added 1 photo; 1 photo was here already.")
    assert (folder / "new.txt").read_bytes() == files["new.txt"]
    assert not (folder / "README.txt").exists()


def test_unsent_text_of_version_1_is_saved(page, studio):
    for text in ("From the file.", "Edited in the studio."):
        studio.api.edit(2, caption=text)
    page.goto(f"{studio.address}static/icon.svg")
    name = f"tellwise.1.unsent.{studio.here.key}.2"
    page.evaluate("(entry) => localStorage.setItem(...entry)", [name, UNSENT_OF_VERSION_1])
    Bench(page, studio, photo=2).shows("Edited in the studio. Unsent.", "Approved", lessons=0)
    assert studio.api.photo(2)["approved"]
    assert page.evaluate("Object.keys(localStorage)") == []


def test_nothing_on_the_bench_hides_anything_else(page, studio, monkeypatch):
    def overlap(one, other):
        return all(
            one[at] + 0.5 < other[at] + other[side] and other[at] + 0.5 < one[at] + one[side]
            for at, side in (("x", "width"), ("y", "height"))
        )

    def describe(*arguments, describe=studio.model.describe, **style):
        result = describe(*arguments, **style)
        return replace(result, regions=result.regions[:1] * 3)

    monkeypatch.setattr(studio.model, "describe", describe)
    studio.api.edit(3, caption="A cat and a ball" + " and so on" * 20)
    page.add_init_script(
        """localStorage["tellwise.1.style"] = '{"words": "10-14", "max_chars": 125}'"""
    )
    bench = Bench(page, studio, photo=3)
    page.keyboard.press("d")
    expect(page.locator(".tag")).to_have_count(3)
    tags = [tag.bounding_box() for tag in page.locator(".tag").all()]
    assert not any(overlap(*pair) for pair in combinations(tags, 2))

    expect(page.locator(".chip")).to_have_count(2)
    studio.model.gate.clear()
    bench.type("!")
    expect(page.locator("#phrases")).to_contain_text("Checking…")
    page.keyboard.press("Enter")
    toast = page.locator(".toast").bounding_box()
    approve, undo, counts = (
        page.locator(name).bounding_box() for name in ("#approve", "#undo", ".figures")
    )
    assert not overlap(toast, approve)
    assert approve["y"] == undo["y"] < counts["y"] + counts["height"]

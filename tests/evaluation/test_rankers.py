import io
from dataclasses import replace

import numpy as np
import pytest

from tellwise.boxes import Box
from tellwise.errors import DataError
from tellwise.evaluation.pools import read_pools, write_pool
from tellwise.evaluation.rankers import Judge, format_table_two, table_two
from tellwise.metrics import overlap_scores
from tellwise.ranking.pool import Entry, Pool
from tellwise.results import Caption
from tellwise.vision.detection import Detection

pytest.importorskip("pycocoevalcap")

REFERENCES = [
    ["A dog catches a frisbee in a park.", "The dog jumps for a frisbee"],
    ["Two cats sleep on a bed.", "Some cats on a bed, on a bed"],
    ["A bus drives down a city street."],
]
LABELS = [frozenset({"dog", "frisbee"}), frozenset({"cat", "bed"}), frozenset({"bus"})]
# The default, then by falling likelihood; the best is always fourth.
CANDIDATES = [
    ["A horse in a park.", "A pet.", "A dog a dog a dog.", "A dog catches a frisbee in a park."],
    ["A cow on a bed.", "Some pets.", "On a bed on a bed on a bed.", "Two cats sleep on a bed."],
    ["A city street.", "Hm.", "A bus on a road.", "A bus drives down a city street."],
]


def pool(texts, labels):
    entries = [
        Entry(Caption(text, len(text.split()), 0.5, 3, True), -5.0 - at, 8, 20.0 * (at == 3))
        for at, text in enumerate(texts)
    ]
    found = tuple(Detection(label, 0.99, Box(0, 0, 0.5, 0.5)) for label in sorted(labels))
    return Pool((entries[0], *reversed(entries[1:])), found)


POOLS = list(map(pool, CANDIDATES, LABELS))


@pytest.fixture(autouse=True)
def without_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("chosen", [(0, 0, 0), (1, 2, 3), (2, 2, 1), (3, 3, 3)])
def test_the_judge_agrees_with_the_standard_scorers(chosen):
    captions = [own[index] for own, index in zip(CANDIDATES, chosen, strict=True)]
    standard = overlap_scores(captions, REFERENCES, meteor=False)
    judge = Judge(CANDIDATES, REFERENCES)
    for name, figure in judge.corpus(chosen).items():
        assert figure == pytest.approx(standard[name].value, abs=1e-6)
        each = [own[index] for own, index in zip(judge.each[name], chosen, strict=True)]
        assert each == pytest.approx(standard[name].per_photo, abs=1e-6)


def test_rows_choose_among_the_default_and_the_likeliest():
    table = table_two(POOLS, REFERENCES, LABELS)
    rows = {(row.candidates, row.chosen_by): row.figures for row in table.rows}
    assert {size for size, _ in rows} == {1, 3, 4}
    assert rows[1, "default"]["chair_i"] == pytest.approx(2 / 3)
    assert rows[4, "likelihood"] == rows[1, "default"]
    assert rows[4, "match"]["bleu_4"] == rows[4, "oracle bleu_4"]["bleu_4"] == pytest.approx(1)
    assert rows[3, "oracle bleu_4"]["bleu_4"] < 0.9
    for (size, _), figures in rows.items():
        assert figures["cider_d"] <= rows[max(size, 3), "oracle cider_d"]["cider_d"]
    for name, gain in table.gain.items():
        assert gain.value == pytest.approx(rows[4, "learned"][name] - rows[1, "default"][name])
    assert table.gain["cider_d"].low > 0

    lines = format_table_two(table).splitlines()
    assert lines[1].split()[-2:] == ["cider_d", "chair_i"]
    assert lines[2].split()[:2] == ["1", "default"]
    assert lines[-1].split()[:2] == ["chair_i", "-0.667"]


def test_what_the_input_does_not_allow_is_left_out():
    table = table_two([replace(it, detections=None) for it in POOLS], REFERENCES)
    names = {row.chosen_by for row in table.rows if not row.chosen_by.startswith("oracle")}
    assert names == {"default", "likelihood", "match"}
    assert "chair_i" not in format_table_two(table)
    assert not table.gain


def test_pools_and_references_must_pair_up():
    with pytest.raises(DataError, match="references for 2"):
        table_two(POOLS, REFERENCES[:2])


@pytest.mark.parametrize("references", [[], ["..."]])
def test_a_photo_needs_a_reference(references):
    with pytest.raises(DataError, match="photo 3 has no reference"):
        table_two(POOLS, [*REFERENCES[:2], references])


def written(**pools):
    file = io.StringIO()
    for photo, each in pools.items():
        write_pool(file, photo, each)
    return file.getvalue()


def test_pools_come_back_as_they_were_written(tmp_path):
    unmet = Caption("Un café\u2028noir.", 3, 0.25, 2, False, ("3 words, not 7",))
    pools = {"a": POOLS[0], "b": Pool((Entry(unmet, np.float32(-1.5), 4),))}
    (tmp_path / "pools").write_text(written(**pools), "utf-8-sig", newline="\r\n")
    assert read_pools(tmp_path / "pools") == pools


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (written(a=POOLS[0])[:50], "not a pool"),
        ("[]", "not a pool"),
        (written(a=Pool(())), "not a pool"),
        ('{"version": 3}', "written by another version"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (tmp_path / "pools").write_text(written(a=POOLS[0]) + line, "utf-8")
    with pytest.raises(DataError, match=f"line 2: {message}"):
        read_pools(tmp_path / "pools")


def test_pools_of_version_1_are_read(tmp_path):
    (tmp_path / "pools").write_text(
        '{"version": 1, "photo": "a", "entries": [{"caption": {"caption": "A dog.", "words": 2,'
        ' "imageability": 0.5, "level": 3, "met": true, "unmet": [], "candidates": []},'
        ' "log_chance": -1.5, "tokens": 4, "match": null}], "detections": null}\n'
    )
    entry = Entry(Caption("A dog.", 2, 0.5, 3, True, ()), -1.5, 4)
    assert read_pools(tmp_path / "pools") == {"a": Pool((entry,))}

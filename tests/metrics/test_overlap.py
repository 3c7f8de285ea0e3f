import math
import subprocess
import sys

import pytest

from tellwise.errors import DataError, ModelError
from tellwise.metrics import overlap, overlap_scores
from tellwise.metrics.tokens import ptb_tokens, simple_tokens

pytest.importorskip("pycocoevalcap")

CAPTIONS = ["A dog runs on grass.", "Two cats sleep."]
REFERENCES = [["A dog runs on the grass."], ["Two cats sleep!", "Some pets on a bed"]]
# Speaks METEOR's protocol, since the real one takes many seconds to load its paraphrases.
FAKE_METEOR = """
import sys
for line in sys.stdin:
    print("counts" if line.startswith("SCORE") else "0.2\\n0.6\\n0.5", flush=True)
"""


@pytest.fixture
def without_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def meteor_runs(monkeypatch):
    def meteor_runs(script):
        popen, command = subprocess.Popen, [sys.executable, "-c", script]
        monkeypatch.setattr(overlap, "ptb_tokens", simple_tokens)
        monkeypatch.setattr(subprocess, "Popen", lambda _, **options: popen(command, **options))

    return meteor_runs


@pytest.mark.usefixtures("without_java")
def test_values_worked_out_by_hand(caplog):
    scores = overlap_scores(CAPTIONS, REFERENCES)
    brevity = math.exp(1 - 9 / 8)
    assert list(scores) == ["bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "cider_d"]
    assert scores["bleu_1"].value == pytest.approx(brevity)
    assert scores["bleu_4"].value == pytest.approx(brevity * (5 / 6 * 3 / 4 * 1 / 2) ** 0.25)
    assert scores["rouge_l"].per_photo == pytest.approx((2.44 * 5 / 6 / (5 / 6 + 1.44), 1))
    # Three of four n-gram orders match wholly, with one of two references.
    assert scores["cider_d"].per_photo[1] == pytest.approx(10 * 3 / 4 / 2)
    assert "METEOR is left out" in caplog.text


@pytest.mark.usefixtures("without_java")
def test_bleu_and_its_interval_are_those_of_the_corpus():
    from pycocoevalcap.bleu.bleu import Bleu

    captions = ["a b c d e f g h i", "x", "a b c d e f g h i", ""] * 25
    references = [["a b c d e f g h i"], ["y"]] * 50
    scores = overlap_scores(captions, references)
    corpus, photos = Bleu().compute_score(
        dict(enumerate(references)), {i: [text] for i, text in enumerate(captions)}, verbose=0
    )
    for order in range(4):
        assert scores[f"bleu_{order + 1}"].value == pytest.approx(corpus[order])
        assert scores[f"bleu_{order + 1}"].per_photo == pytest.approx(photos[order])
    # The mean of the photos' own BLEU-1 is 0.5.
    assert 0.8 < scores["bleu_1"].low < scores["bleu_1"].value < scores["bleu_1"].high < 0.95


@pytest.mark.needs("Java")
def test_odd_text_stays_on_its_own_line(capfd):
    cases = {
        "": "",
        "A man's dog isn't here.": "a man 's dog is n't here",
        "a\nb\rc\u2028d\x85e\x0cf": "a b c d e f",
        "a ||| b": "a b",
        "Café \U0001f600 \ud800\0": "café",
        "a <unk> b": "a <unk> b",
        "<!x": "< x",
        "y>": "y >",
        "...": "",
        " ": "",
    }
    assert ptb_tokens(list(cases)) == list(cases.values())
    assert capfd.readouterr() == ("", "")


def test_simple_tokens():
    assert simple_tokens(["A man's T-shirt isn't 2.5, no."]) == ["a man 's t-shirt is n't 2.5 no"]


def test_meteor_is_the_corpus_score(meteor_runs, capfd):
    meteor_runs(FAKE_METEOR)
    meteor = overlap_scores(CAPTIONS, REFERENCES)["meteor"]
    assert (meteor.low, meteor.value, meteor.high) == pytest.approx((0.3, 0.5, 0.7))
    assert meteor.per_photo == (0.2, 0.6)
    assert "meteor" not in overlap_scores(CAPTIONS, REFERENCES, meteor=False)
    assert capfd.readouterr() == ("", "")


def test_meteor_stopping_is_an_error_not_a_hang(meteor_runs):
    meteor_runs("pass")
    with pytest.raises(ModelError, match="METEOR"):
        overlap_scores(CAPTIONS, REFERENCES)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycocoevalcap.cider.cider", None)
    with pytest.raises(ModelError, match=r'pip install "\.\[eval\]"'):
        overlap_scores(CAPTIONS, REFERENCES)


@pytest.mark.usefixtures("without_java")
@pytest.mark.parametrize(
    ("captions", "references"), [([], []), (["a"], []), (["a"], [[]]), (["a"], [["..."]])]
)
def test_nothing_to_compare_with(captions, references):
    with pytest.raises(DataError):
        overlap_scores(captions, references)

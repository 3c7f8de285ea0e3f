"""SPICE's parser is not there, so the Java scorer is stood in for and nothing is fetched."""

from types import SimpleNamespace

import pytest

from tellwise.errors import ModelError
from tellwise.metrics import overlap, spice


@pytest.fixture(autouse=True)
def _no_parser(monkeypatch):
    def forbidden(*_, **__):
        raise AssertionError("a download began")

    monkeypatch.setattr("pycocoevalcap.spice.get_stanford_models.urlretrieve", forbidden)
    monkeypatch.setattr(spice, "is_installed", lambda: False)
    monkeypatch.setattr(overlap, "ptb_tokens", overlap.simple_tokens)


def test_the_download_is_announced_and_never_begun_unasked(cli, photos):
    done = cli("evaluate", "--images", photos.folder, "--spice")
    assert (done.status, "nlp.stanford.edu" in done.err) == (2, True)
    with pytest.raises(ModelError, match="Stanford CoreNLP"):
        overlap.overlap_scores(["a dog"], [["a dog"]], meteor=False, spice=True)


def test_the_figure_is_the_mean_f_score(monkeypatch):
    scores = [{"All": {"f": 0.2, "pr": 1}}, {"All": {"f": 0.4, "pr": 1}}]
    scorer = SimpleNamespace(compute_score=lambda expected, proposed: (None, scores))
    monkeypatch.setattr(spice, "is_installed", lambda: True)
    monkeypatch.setattr("pycocoevalcap.spice.spice.Spice", lambda: scorer)
    found = overlap.overlap_scores(["a", "b"], [["a"], ["c"]], meteor=False, spice=True)
    assert found["spice"].value == pytest.approx(0.3)

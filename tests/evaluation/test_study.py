import csv
from collections import Counter

import pytest

from tellwise.errors import DataError
from tellwise.evaluation.study import rank_correlation, read_study, thurstone, write_study

LADDERS = {
    "7": {1: "An animal.", 3: "A cat.", 5: "=A grey cat, asleep."},
    "8": {1: "A dog.", 3: "A dog.", 5: "A wet black dog."},
}


@pytest.fixture
def sheet(tmp_path):
    assert write_study(tmp_path, LADDERS) == 5
    with open(tmp_path / "pairs.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_raters_see_no_levels_no_equal_pair_and_no_formula(sheet):
    assert list(sheet[0]) == ["pair", "caption_a", "caption_b", "choice"]
    assert all(row["caption_a"] != row["caption_b"] for row in sheet)
    assert not any(cell.startswith("=") for row in sheet for cell in row.values())
    assert len({len(row["caption_a"]) > len(row["caption_b"]) for row in sheet}) == 2


def test_thurstone_scores_by_hand():
    # Shares of 0.8413 and 0.9772 lie one and two deviations above the mean.
    wins = Counter(
        {(3, 1): 8413, (1, 3): 1587, (5, 3): 8413, (3, 5): 1587, (5, 1): 9772, (1, 5): 228}
    )
    assert thurstone(wins) == pytest.approx({1: -1, 3: 0, 5: 1}, abs=1e-3)


@pytest.mark.parametrize(
    ("scores", "rho"),
    [((1, 2, 9), 1), ((2, 1, 9), 0.5), ((9, 1, 2), -0.5), ((1, 1, 2), 0.75**0.5), ((1, 1, 1), 0)],
)
def test_rank_correlation_by_hand(scores, rho):
    assert rank_correlation(dict(zip((1, 3, 5), scores, strict=True))) == pytest.approx(rho)


def test_votes_of_several_raters_give_the_correlation(sheet, tmp_path, cli):
    def vote(row):
        return (
            "A"
            if ("cat" in row["caption_a"], len(row["caption_a"]))
            > ("cat" in row["caption_b"], len(row["caption_b"]))
            else "b"
        )

    files = [tmp_path / "one.csv", tmp_path / "two.csv"]
    for file, comma in zip(files, ",;", strict=True):
        rows = [("Pair", "Choice"), *((row["pair"], vote(row)) for row in sheet), ("1", "")]
        file.write_text("\r\n".join(map(comma.join, rows)))
    (record,) = cli("study", "results", tmp_path, *files, "--json").records
    assert record["votes"] == 10
    assert {it["image_id"]: it["rho"] for it in record["photos"]} == pytest.approx(
        {"7": 1, "8": 0.75**0.5}
    )
    assert record["figures"]["rho_+1.0"]["value"] == 0.5


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("pair,choice\n1,maybe", "line 2: the choice is 'maybe'"),
        ("pair,choice\n99,a", "no pair '99'"),
        ("pair,answer\n1,a", "needs the columns pair, choice"),
        ("pair,choice\n1,a", "no photo has votes on all"),
    ],
)
def test_bad_votes_are_named(sheet, tmp_path, content, cause):
    (tmp_path / "votes.csv").write_text(content)
    with pytest.raises(DataError, match=cause):
        read_study(tmp_path, [tmp_path / "votes.csv"])


def test_a_study_is_never_overwritten(sheet, tmp_path, photos, cli):
    assert "already holds a study" in cli("study", "pairs", tmp_path, "--images", photos.folder).err

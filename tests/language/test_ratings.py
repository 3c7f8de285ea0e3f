import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from tellwise.errors import DataError
from tellwise.language.ratings import read_ratings


@pytest.fixture
def read(tmp_path):
    def read(text, scale=None):
        (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
        return read_ratings(tmp_path / "ratings.csv", scale)

    return read


def spread(low, high, count=301):
    return "".join(f"w{i},{low + (high - low) * i / (count - 1):.4f}\n" for i in range(count))


def test_glasgow_layout_and_senses(read):
    ratings = read(
        "Words,Length,CNC,,,IMAG,,,FAM,,\n,,M,SD,N,M,SD,N,M,SD,N\n"
        "bat (club),3,2,1,30,7,1,30,2,1,30\nbat,3,2,1,30,4,1,30,2,1,30\n"
        "Bow (ship),3,2,1,30,4,1,30,2,1,30\nbow (ribbon),3,2,1,30,7,1,30,2,1,30\n"
    )
    assert ratings == {"bat": 0.5, "bow": 0.75}


@pytest.mark.parametrize(
    "text",
    [
        "cat,5.5\nword,2.5\n",
        "word,2.5\ncat,5.5\n",
        "5.5\tCat\n2.5\tword\n",
        "cat;5,5\nword;2,5\n",
        'cat,"5,5"\nword,"2,5"\n',
        "dog,NA\nelk,\ncat,5.5\nword,2.5\n",
        "Ratings, 2019\n\nWord;Rating\ncat;5,5\nword;2,5\n",
        "Ratings, 2019\n\nWord,Rating\ncat,5.5\nword,2.5\n",
        "My list\ncat,5.5\nword,2.5\n",
        "Wort,Wert,Art\ncat,5.5,noun\nword,2.5,noun\n",
        ",word,rating\n0,cat,5.5\n1,word,2.5\n",
        "word,rating,Imageability SD,Imageability (mean)\ncat,1,1,5.5\nword,1,1,2.5\n",
        "Word,Bigram,Conc.M,Conc.SD\ncat,0,5.5,1\nword,0,2.5,1\n",
        "WORD,CONC,IMAG,MEANC\nCAT,600,550,\nWORD,300,250,1\nOF,200,0,0\nAN,200,,\n",
        "word,score\ncat,0.75\nword,.25\n",
        "word,score\ncat,5\ncat,6\nword,score\nword,2.5\n",
    ],
)
def test_layouts(read, text):
    assert read(text) == pytest.approx({"cat": 0.75, "word": 0.25})


@pytest.mark.parametrize("scale", [(0, 1), (1, 5), (1, 7), (1, 9), (0, 100), (100, 700)])
def test_a_large_table_shows_its_scale(read, scale):
    ratings = read(spread(*scale))
    assert [ratings[word] for word in ("w0", "w75", "w300")] == pytest.approx([0, 0.25, 1])


def test_a_small_table_is_on_the_standard_scale_unless_told(read):
    assert read("cat,4\nidea,1\n") == {"cat": 0.5, "idea": 0}
    assert read("cat,4\nidea,1\n", (1, 5)) == {"cat": 0.75, "idea": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no ratings"),
        ("word,rating\ncat,NA\n", "no ratings"),
        ("cat,6\ndog,8.5\n", r"line 2: the rating 8\.5 .*--lexicon-scale LO-HI"),
        ("cat,80\ndog,20\n", "line 1: the rating 80 .*--lexicon-scale"),
        (spread(1, 7) + "typo,55\n", "line 302: the rating 55 .* 1-7"),
        (spread(1, 5) + "typo,6\n", "line 302: the rating 6 .* 1-5"),
        ("word,rating\ncat,6\ndog,high\n", "line 3: the rating 'high' of 'dog' is not a number"),
        ("cat,6x\ndog,5\nelk,4\n", "line 1: the rating '6x'"),
        ("word,rating\ncat,5,5\n", "line 2: more cells than columns"),
        ("word,rating\ncat,5\nelk,4\ndog;4\n", "line 4: 'dog;4' is not separated"),
        ("word,rating\ncat,5\n,4\n", "line 3: the rating 4 has no word"),
        ("word,valence,arousal\ncat,5,4\n", "'word', 'valence', 'arousal'"),
        ("cat,5,5\ndog,4,5\n", "unnamed columns"),
        ("1,5\n2,4\n", "no column of words"),
        ("word,rating\n1,5\n2,4\n", "no column of words"),
        ("cat,#DIV/0!\ndog,5\n", "line 1: the rating '#DIV/0!'"),
        ("cat,about 6\ndog,5\n", "line 1: the rating 'about 6'"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_a_scale_must_rise(read):
    with pytest.raises(DataError, match="LO below HI"):
        read("cat,4\n", (4, 4))


@seed(2)
@settings(deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["word", "imag", "cat", "5", "0", "NA", *',;\t\n\n"(.'])))
def test_any_text_gives_ratings_in_range_or_one_line(read, pieces):
    try:
        ratings = read("".join(pieces))
    except DataError as error:
        lines = str(error).splitlines()
        assert len(lines) == 1
    else:
        assert all(0 <= rating <= 1 for rating in ratings.values())

"""Checking and mending, with a stand-in for what the base model answers and the search finds."""

import warnings

import pytest
from PIL import Image

from tellwise import Captioner, DoubtfulClaimWarning, RequestError
from tellwise.models.engine.model import Engine
from tellwise.search.beams import Proposal
from tellwise.search.limits import check

PICTURE = Image.linear_gradient("L").resize((200, 100))


@pytest.fixture
def caption(answers, monkeypatch):
    """Captions as if the search found these sentences, and a second search those in `again`."""

    def run(*sentences, again=(), model=None, **style):
        def found(texts, jobs, lexicon):
            return [
                [
                    Proposal(check(it, job.request, job.frame, lexicon), -0.1 * at, it)
                    for at, it in enumerate(texts)
                ]
                for job in jobs
            ]

        def search_once(_, jobs, lexicon):
            run.asked_again = jobs[0].request
            return found(again, jobs, lexicon)

        monkeypatch.setattr(Engine, "propose", lambda _, *given: found(sentences, *given))
        monkeypatch.setattr(Engine, "search_once", search_once)
        with warnings.catch_warnings(record=True) as run.warnings:
            warnings.simplefilter("always")
            return Captioner(model, device="cpu").caption(PICTURE, **style)

    return run


@pytest.mark.parametrize(
    ("draft", "known", "style", "named"),
    [
        ("Some dogs are in a field.", ("wolves", -1), {}, "Some wolves are in a field."),
        ("A dog is in a field.", ("eagle", -1), {}, "An eagle is in a field."),
        ("A dog is in a field.", ("wolf", -3), {}, None),
        ("A dog is in a field.", ("wolves", -1), {}, None),
        ("A dog is in a field.", ("black", -1), {}, None),
        ("A duck is in a field.", ("bird", -1), {}, None),
        ("A man is in a field.", ("wolf", -1), {}, None),
        ("A dog is in a field.", ("wolf", -1), {"avoid": "wolf"}, None),
        ("A dog is in a field.", ("wolf", -1), {"effort": "quick"}, None),
    ],
)
def test_an_animal_takes_the_base_model_s_name(caption, monkeypatch, draft, known, style, named):
    monkeypatch.setattr("tellwise.models.engine.reader.Reader.next_word", lambda *_: known)
    assert caption(draft, **style).caption == (named or draft)


def test_a_true_caption_is_kept_with_its_claims(caption, answers):
    answers.update({"color": "brown", "How many": "2"})
    result = caption("Two brown cows are near a fence.")
    assert result.caption == "Two brown cows are near a fence." and not caption.warnings
    assert [it.kind for it in result.claims] == ["count", "colour", "object", "relation", "object"]
    assert all(it.supported and 0.5 <= it.support <= 1 for it in result.claims)


@pytest.mark.parametrize(
    ("draft", "known", "style", "mended"),
    [
        ("An orange cat is on a bed.", {"color": "black"}, {}, "A cat is on a bed."),
        (
            "An orange cat is on a bed.",
            {"color": "black"},
            {"words": 7},
            "A black cat is on a bed.",
        ),
        ("Two cows are in a field.", {"How many": "3"}, {}, "Three cows are in a field."),
        (
            "A bicycle with a kickstand is near a wall.",
            {"kickstand": "no"},
            {},
            "A bicycle is near a wall.",
        ),
        ("A woman is flying a kite.", {"a woman": "no"}, {}, "A person is flying a kite."),
        ("A cat is sleeping on a bed.", {"sleeping": "no"}, {}, "A cat is on a bed."),
        ("A man is holding a cup.", {"holding": "no"}, {}, "A man has a cup."),
        (
            "A blue poster, with a cartoon of a person wearing a hat.",
            {"color": "blue", "cartoon": "no"},
            {},
            "A blue poster.",
        ),
        (
            "A room has a bed, a lamp and a desk.",
            {"desk": "no"},
            {},
            "A room has a bed and a lamp.",
        ),
        (
            "A room has a bed, a lamp and a desk.",
            {"lamp": "no"},
            {},
            "A room has a bed and a desk.",
        ),
        (
            "A toilet is in a room with a blue floor.",
            {"color": "white"},
            {},
            "A toilet is in a room.",
        ),
        (
            "A man in a blue shirt is riding a horse.",
            {"color": "unsure"},
            {},
            "A man is riding a horse.",
        ),
        (
            "A red bus is on a street near a kiosk.",
            {"color": "blue", "kiosk": "no"},
            {},
            "A bus is on a street.",
        ),
    ],
)
def test_a_doubted_claim_is_corrected_generalised_or_dropped(
    caption, answers, draft, known, style, mended
):
    answers.update(known)
    result = caption(draft, **style)
    assert (result.caption, result.doubts, result.met) == (mended, (), True)


def test_another_sentence_is_taken_where_an_edit_would_miss_a_limit(caption, answers):
    answers["there a kite"] = "no"
    found = (
        "A dog is running with a kite.",
        "A kite is above a running dog.",
        "A dog is running on the grass.",
    )
    assert caption(*found, words=7).caption == found[2]


def test_it_writes_again_without_the_doubted_word_and_checks_that_too(caption, answers):
    answers.update({"kite": "no", "ball": "no"})
    again = ("A dog is running with a ball.", "A dog is running on the grass.")
    result = caption("A dog is running with a kite.", again=again, words=7)
    assert result.caption == again[1] and caption.asked_again.avoid == ("kite",)


def test_a_clause_does_not_lose_its_subject(caption, answers):
    answers["a cat"] = answers["an animal"] = "no"
    assert (
        "chair is sitting" not in caption("The chair the cat is sitting on is near a wall.").caption
    )


def test_one_cow_is_not_mended_into_some_cows(caption, answers):
    answers["How many"] = "1"
    result = caption("Two cows are in a field.", again=["A cow is in a field."])
    assert result.caption == "A cow is in a field." and caption.asked_again.subject == "cow"


def test_a_doubt_that_must_stay_to_meet_a_limit_is_told(caption, answers):
    answers["there a kite"] = "no"
    result = caption("A dog is running with a kite.", words=8, prefix="zwx,")
    assert result.met and result.caption == "zwx, a dog is running with a kite."
    ((doubt,), (warning,)) = result.doubts, caption.warnings
    assert result.caption[slice(*doubt.span)] == doubt.text == "kite"
    assert warning.category is DoubtfulClaimWarning and '"kite" (object)' in str(warning.message)


def test_the_user_s_own_words_are_not_doubted(caption, answers):
    answers.update({"woman": "yes", "a woman": "no", "flag": "no"})
    result = caption("A woman is on a bench.", subject="ohwx woman", suffix="(a flag)")
    assert result.caption == "An ohwx woman is on a bench. (a flag)"
    assert [(it.text, it.supported) for it in result.claims] == [("on", True), ("bench", True)]


def test_a_user_s_adapter_keeps_its_own_nouns(caption, answers, tiny_adapter, tiny_model, tmp_path):
    tiny_adapter.save(tmp_path / "own", tiny_model)
    answers.update({"a flange": "no", "color": "blue"})
    result = caption("A red pipe has a flange.", "A pipe is there.", model=tmp_path / "own")
    assert result.caption == "A pipe has a flange."
    assert [it.text for it in result.doubts] == ["flange"]


def test_quick_asks_nothing(caption, answers):
    answers["there a kite"] = "no"
    result = caption("A dog has a kite.", effort=" Quick")
    assert (result.caption, result.claims, answers.asked) == ("A dog has a kite.", (), [])


def test_unknown_effort_is_refused():
    with pytest.raises(RequestError, match="quick, normal or careful"):
        Captioner().stream(["missing.jpg"], effort="max")


def test_explain_doubts_a_colour_and_a_number_without_changing_them(answers, detections):
    answers.update({"color": "black", "How many": "1"})
    result = Captioner(device="cpu").explain(PICTURE, "Two white dogs.")
    assert [(it.text, it.supported) for it in result.claims] == [
        ("Two", False),
        ("white", False),
        ("dogs", True),
    ]
    assert result.groundings[0].support == result.claims[-1].support


def test_boxes_decide_left_and_right(answers, detections):
    result = Captioner(device="cpu").explain(
        PICTURE, "A dog is on the right; a horse is on the right."
    )
    assert [it.supported for it in result.claims if it.kind == "relation"] == [False, True]


def test_no_question_is_asked_twice_of_one_image(answers, detections):
    captioner = Captioner(device="cpu")
    seen = captioner.look(PICTURE)
    for text in ("A dog near a horse.", "A horse near a dog."):
        captioner.explain(seen, text)
    assert len(answers.asked) == len(set(answers.asked)) == 4


def test_what_is_seen_only_in_an_ignored_box_s_paint_is_doubted(caption, monkeypatch):
    known = Engine.ask

    def ask(engine, asked):
        """Nothing but the real picture lacks the bat."""
        return [
            [
                own[::-1] if reading.picture == PICTURE.convert("RGB") and "bat" in it[0] else own
                for it, own in zip(questions, answers, strict=True)
            ]
            for (reading, questions), answers in zip(asked, known(engine, asked), strict=True)
        ]

    monkeypatch.setattr(Engine, "ask", ask)
    draft = "A room has a bed, a lamp and a bat."
    assert caption(draft, ignore=(0, 0, 50, 50)).caption == "A room has a bed and a lamp."

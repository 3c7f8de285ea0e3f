"""Against a stand-in that misbehaves as real servers and their models do."""

import threading

import pytest
from PIL import Image

from tellwise import Caption, Captioner, ImageError, ModelError, RequestError
from tellwise.models import registry
from tests.models.server.stand_in import CAPTION, Raw, agreeable, completion, failure

pytestmark = pytest.mark.filterwarnings("ignore::tellwise.UnmetLimitWarning")

ESSAY = "A brown dog is sitting on a wooden table in a bright kitchen with a window and a sink."
KEY = "sk-0123456789abcdef"


def test_it_asks_again_saying_what_was_missed(server, caption):
    server.says(ESSAY, f"Sure! Here it is:\n\n**{CAPTION}**")
    result = caption(words=(7, 9), effort="quick", instruction="Name the breed.")
    assert (result.caption, result.met) == (CAPTION, True)
    asked, said, correction = server.asked[1].turns
    assert "7 to 9 words" in asked and "Name the breed." in asked and said == ESSAY
    assert "19 words, not 7-9" in correction and len(server.asked) == 2


@pytest.mark.parametrize(
    ("reply", "style", "expected", "unmet"),
    [
        (ESSAY, {"words": (7, 9)}, CAPTION, ()),
        (ESSAY, {"max_chars": 45}, CAPTION, ()),
        (CAPTION, {"words": (20, 24)}, CAPTION, ("9 words, not 20-24",)),
        (CAPTION, {"avoid": "dog"}, CAPTION, ('uses "dog"',)),
        ("A woman waves her hat.", {"neutral": True}, "A person waves their hat.", ()),
        (CAPTION, {"subject": "zwx dog"}, "A zwx dog is sitting on a wooden table.", ()),
        (CAPTION, {"prefix": "Photo of"}, "Photo of a brown dog is sitting on a wooden table.", ()),
        (CAPTION, {"language": "de"}, CAPTION, ("in English, not German",)),
    ],
)
def test_a_stubborn_model_is_mended_or_reported(server, caption, reply, style, expected, unmet):
    server.says(reply)
    result = caption(effort="quick", **style)
    assert (result.caption, result.unmet, result.met) == (expected, unmet, not unmet)


def test_a_model_that_stays_too_brief_is_asked_for_detail_and_cut(server, caption):
    server.behave = lambda it: ESSAY if "in detail" in it.turns[0] else "A dog."
    assert caption(words=(7, 9), effort="quick").caption == CAPTION


def test_the_dial_is_measured_and_a_miss_gets_an_example(server, caption):
    server.says(CAPTION, "An animal is on some furniture.")
    result = caption(imageability=1, effort="quick")
    assert (result.level, result.met) == (1, True)
    assert "too specific" in server.asked[1].turns[2] and "juggling" in server.asked[1].turns[2]


def test_a_copy_of_the_example_is_never_the_caption(server, caption):
    server.says(CAPTION, "A person is juggling food on a vehicle.")
    assert "juggling" not in caption(imageability=1, effort="quick").caption


def test_another_language_keeps_its_lengths_and_is_not_checked(server, caption):
    server.says("Una mujer camina por la playa con su perro.", "Una mujer camina sola.")
    result = caption(language="es", words=4)
    assert (result.caption, result.met, result.claims) == ("Una mujer camina sola.", True, ())
    assert "in Spanish" in server.asked[0].turns[0]


@pytest.mark.parametrize(
    "style",
    [
        {"language": "es", "neutral": True},
        {"language": "es", "preset": "alt-text"},
        {"language": "es", "imageability": 3},
        {"language": "ja", "words": 8},
        {"language": "qq"},
    ],
)
def test_a_limit_that_only_english_can_check_is_refused(server, caption, style):
    with pytest.raises(RequestError, match=r"cannot be checked in|unknown language"):
        caption(**style)
    assert not server.asked


@pytest.mark.parametrize("call", ["grid", "describe", "explain"])
def test_calls_that_parse_a_sentence_refuse_another_language(server, photos, call):
    with pytest.raises(RequestError, match=r"in Spanish|only in English"):
        getattr(Captioner(server.model), call)(photos.paths[0], language="es")


def test_log_probabilities_tell_a_guess_from_a_certainty(server, caption):
    def support(chances):
        answer = completion("Yes", logprobs=chances)
        server.behave = lambda it: answer if it.is_question else "A dog."
        return caption().claims[0].support

    assert support({"Yes": -0.6, "No": -0.8}) < support({"Yes": -0.01, "No": -4.6}) - 0.1


def test_a_claim_that_the_model_denies_in_words_is_dropped(server, caption):
    server.behave = lambda it: "No, it is not." if "wood" in it.turns[0] else agreeable(it)
    result = caption()
    assert result.caption == "A brown dog is sitting on a table."
    assert result.claims and not result.doubts


def test_an_option_that_the_server_refuses_is_sent_only_once(server, caption):
    refusal = failure(400, "logprobs is not supported")
    server.behave = lambda it: refusal if "logprobs" in it.body else agreeable(it)
    assert caption().claims
    assert sum("logprobs" in it.body for it in server.asked) == 1


def test_a_model_that_thinks_first_is_given_room(server, caption):
    def behave(asked):
        if asked.body["max_tokens"] < 1000:
            return completion("", finish="length", reasoning_content="Let me look")
        return completion(agreeable(asked), reasoning_content="A dog, no doubt.")

    server.behave = behave
    assert caption().caption == CAPTION
    assert sum(it.body["max_tokens"] < 1000 for it in server.asked) == 1


@pytest.mark.parametrize(
    "fault",
    [
        failure(429, "slow down"),
        failure(503, "Loading model"),
        failure(500, "oops"),
        Raw(None),
        "",
        completion(None),
        Raw(200, {"choices": []}),
    ],
)
def test_a_passing_fault_is_tried_again(server, caption, fault):
    server.says(fault, fault, CAPTION)
    assert caption(effort="quick").caption == CAPTION


def test_it_waits_as_long_as_it_is_told(server, caption, pauses):
    server.says(failure(429, "slow down", **{"Retry-After": "7"}), CAPTION)
    caption(effort="quick")
    assert pauses == [7]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (failure(429, "quota"), "busy or over a quota"),
        (failure(401, "no key"), "TELLWISE_API_KEY"),
        (failure(404, "no such model"), "its models are seer"),
        (failure(500, "CUDA out of memory"), "CUDA out of memory"),
        (failure(500, "image input is not supported - hint: provide the mmproj"), "no images"),
        (failure(400, "This model does not support images"), "no images"),
        ("I'm sorry, but as a text-based AI I cannot see images.", "no images"),
        ("", "empty replies"),
        ("<think>Hm.</think>", "only reasoning"),
        (Raw(200, "<html><h1>Welcome</h1></html>"), "does not answer as a chat API"),
        (Raw(307, headers={"Location": "/elsewhere"}), "redirects"),
        (Raw(None), "cannot reach"),
    ],
)
def test_a_lasting_fault_ends_the_whole_call_with_its_cause(server, photos, fault, cause):
    server.says(fault)
    with pytest.raises(ModelError, match=cause) as raised:
        list(Captioner(server.model).stream(photos.paths * 50))
    assert not isinstance(raised.value, ImageError) and len(server.asked) < 50


def test_a_slow_server_times_out(server, caption, monkeypatch):
    monkeypatch.setenv("TELLWISE_TIMEOUT", "0.05")
    over = threading.Event()
    server.behave = lambda _: over.wait(30) and CAPTION
    with pytest.raises(ModelError, match=r"no answer in 0\.05 seconds"):
        caption()
    over.set()


@pytest.mark.parametrize("fault", ["", "I'm sorry, I can't help.", failure(400, "unsafe")])
def test_a_fault_with_one_picture_costs_no_other(server, photos, fault):
    is_red = lambda asked: asked.picture.getpixel((20, 20))[::2] > (200, 0)  # noqa: E731
    server.behave = lambda it: fault if it.picture.width == 48 and is_red(it) else agreeable(it)
    red, blue = Captioner(server.model).stream(photos.paths)
    assert isinstance(red, ImageError) and str(red).startswith(f"{photos.paths[0]}: ")
    assert isinstance(blue, Caption)


def test_several_requests_run_at_once(server, photos, monkeypatch):
    monkeypatch.setenv("TELLWISE_REQUESTS", "12")
    all_in = threading.Barrier(12, timeout=30)
    server.behave = lambda _: (all_in.wait(), CAPTION)[1]
    assert len(Captioner(server.model).caption(photos.paths * 6, effort="quick")) == 12


def test_only_pixels_are_sent_and_not_too_many(server, tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "Anneke"
    Image.radial_gradient("L").resize((3000, 1500)).save(file := tmp_path / "a.jpg", exif=exif)
    Captioner(server.model).caption(file, effort="quick")
    sent = server.asked[0].picture
    assert sent.size == (1448, 724) and not sent.getexif()


def test_the_key_is_sent_but_never_shown(server, caption, monkeypatch):
    monkeypatch.setenv("TELLWISE_API_KEY", KEY)
    server.says(failure(401, f"Incorrect API key: {KEY}"))
    with pytest.raises(ModelError, match="refuses the key") as raised:
        caption()
    assert server.asked[0].key == f"Bearer {KEY}" and KEY not in str(raised.value)


@pytest.mark.parametrize("url", [f"http://me:{KEY}@localhost/v1#a", f"http://localhost?k={KEY}#a"])
def test_a_key_in_the_address_is_refused_unrepeated(url):
    with pytest.raises(RequestError, match="TELLWISE_API_KEY") as raised:
        registry.find(url)
    assert KEY not in str(raised.value)


def test_it_says_once_that_pictures_leave_the_machine(server, photos, monkeypatch, caplog):
    assert not registry.find(server.model).notice
    monkeypatch.setattr("tellwise.models.server.spec._is_local", lambda _: False)
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    Captioner(server.model).caption(photos.paths * 5, effort="quick")
    assert caplog.text.count("Pictures leave this machine") == 1
    assert server.asked[0].key is None  # OpenAI's key is for OpenAI


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_address_may_be_written_as_people_copy_it(server, path):
    assert registry.find(f"{server.url.removesuffix('/v1')}{path}#seer").name == server.model


def test_a_missing_name_or_a_wrong_path_is_explained(server, photos):
    with pytest.raises(RequestError, match="#NAME; its models are seer"):
        Captioner(server.url).caption(photos.paths[0])
    with pytest.raises(ModelError, match="end in /v1"):
        Captioner(f"{server.url}/api#seer").caption(photos.paths[0])


@pytest.mark.parametrize(
    "name", ["http://127.0.0.300#a", "http://localhost..#a", "http://localhost#\udce9"]
)
def test_a_mistyped_address_is_refused_before_anything_is_sent(name):
    with pytest.raises(RequestError, match="mistyped"):
        registry.find(name).load("cpu")

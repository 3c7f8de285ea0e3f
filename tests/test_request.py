"""The style options are declared once, and every way in takes all of them."""

import pytest
import typer

from tellwise import RequestError
from tellwise.cli import app
from tellwise.request import DENSE_WORDS, STYLE_OPTIONS, Request
from tellwise.studio.api.bodies import CaptionBody


@pytest.mark.parametrize("command", ["caption", "describe", "explain", "batch", "alt", "evaluate"])
def test_each_option_is_a_flag_and_a_json_field(command):
    parameters = typer.main.get_command(app).commands[command].params
    flags = {flag for parameter in parameters for flag in parameter.opts}
    assert {f"--{name.replace('_', '-')}" for name in STYLE_OPTIONS} <= flags
    assert STYLE_OPTIONS.keys() <= CaptionBody.model_fields.keys()


def test_a_description_keeps_all_of_a_preset_but_a_length_that_it_cannot_have():
    assert Request.of(DENSE_WORDS, preset="news") == Request(level=2)
    assert Request.of(DENSE_WORDS, preset="training-set").words == (20, 30)
    with pytest.raises(RequestError, match="not '7-9'"):
        Request.of(DENSE_WORDS, preset="news", words="7-9")


def test_only_what_was_asked_is_recorded_so_that_older_records_still_match():
    assert Request.of(effort="normal", language="en", context=" ", neutral=False).asked() == {}
    asked = Request.of(preset="news", avoid="Dog, cat", subject="my cat,").asked()
    assert asked == {"words": (7, 9), "level": 2, "subject": "my cat", "avoid": ("dog", "cat")}


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        *[("DE", "de"), ("pt_br", "pt-BR"), (" zh-hant-tw", "zh-Hant-TW")],
        *[("eng", ""), ("JPN", "ja"), ("ger-CH", "de-CH"), ("yue", "yue"), ("qqq", "qqq")],
    ],
)
def test_a_language_code_is_read_as_it_is_typed(typed, kept):
    assert Request.of(language=typed).language == kept


@pytest.mark.parametrize(
    "style", [{"language": "de; x"}, {"max_tokens": 0}, {"instruction": "x" * 2001}, {"context": 3}]
)
def test_wrong_values_are_refused(style):
    with pytest.raises(RequestError):
        Request.of(**style)

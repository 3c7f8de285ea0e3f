"""Programs are written against these names. A line may be added to the list, but never removed."""

import dataclasses
import inspect
from pathlib import Path

import typer

import tellwise
from tellwise.cli import app
from tellwise.request import Choices
from tellwise.studio.app import create_app

PINNED = Path(__file__).with_name("public_surface.txt")


def parameters(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name != "self" and each.kind is not each.VAR_KEYWORD:
            position = "" if each.kind is each.KEYWORD_ONLY else f"{place}: "
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"{name}({position}{each.name}{default})"


def python_names():
    yield from (f"keyword {name}" for name in Choices.__annotations__)
    for name in tellwise.__all__:
        thing = getattr(tellwise, name)
        if not inspect.isclass(thing):
            yield from parameters(name, thing)
        elif issubclass(thing, BaseException):
            yield from (f"{name} is a {base.__name__}" for base in thing.__bases__)
        else:
            yield from members(name, thing)


def members(name, kind):
    is_made_by_users = kind in (tellwise.Captioner, tellwise.Taste)
    yield from parameters(name, kind) if is_made_by_users else [name]
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind))
    for member in (each for each in vars(kind) if not each.startswith("_")):
        own = getattr(kind, member)
        yield from parameters(f"{name}.{member}", own) if callable(own) else [f"{name}.{member}"]


def flags(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def routes():
    schema = create_app(None).openapi()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} {each['name']}" for each in operation.get("parameters", ()))
    for name, body in schema["components"]["schemas"].items():
        yield from (f"JSON {name}.{field}" for field in body.get("properties", ()))


def surface():
    return {*python_names(), *flags("tellwise", typer.main.get_command(app)), *routes()}


def test_the_public_surface_is_the_pinned_one():
    pinned, found = set(PINNED.read_text("utf-8").splitlines()), surface()
    assert pinned - found == set(), "this breaks users' programs"
    assert found - pinned == set(), f"add these to {PINNED.name}, or make them private"


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")

"""Expand `*`, `~` and variables as a Unix shell would, but only where a path is expected.

On Windows a program cannot tell which arguments were quoted. Typer would expand them all, and so
turn `--exclude "*.png"` into a list of files, and `--prefix "~"` into a folder's name.
"""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args, get_type_hints

_PATH_METAVARS = {"IMAGE", "FILE", "FOLDER", "PATH"}


def paths_expanded(command: Any, arguments: Iterable[str]) -> list[str]:
    """command: as Typer builds it, with its subcommands."""
    expanded: list[str] = []
    waiting, options_ended = iter(arguments), False
    for argument in waiting:
        if argument.startswith("-") and not options_ended:
            expanded.append(argument)
            options_ended = argument == "--"
            option = next((each for each in command.params if argument in each.opts), None)
            if option and not option.is_flag and (value := next(waiting, None)) is not None:
                # An option takes one value, so a wildcard stands only for a single match.
                matches = _matches(value) if _is_path(option, command) else [value]
                expanded += matches if len(matches) == 1 else [value]
        elif subcommand := getattr(command, "commands", {}).get(argument):
            expanded.append(argument)
            command = subcommand
        else:
            positional = (each for each in command.params if each.param_type_name == "argument")
            takes_paths = any(_is_path(each, command) for each in positional)
            expanded += _matches(argument) if takes_paths else [argument]
    return expanded


def _is_path(parameter: Any, command: Any) -> bool:
    is_named_so = _PATH_METAVARS.intersection((parameter.metavar or "").split("|"))
    return bool(is_named_so) or _holds_path(get_type_hints(command.callback)[parameter.name])


def _holds_path(annotation: object) -> bool:
    return annotation is Path or any(map(_holds_path, get_args(annotation)))


def _matches(pattern: str) -> list[str]:
    if os.path.lexists(pattern):  # Such as photo[1].jpg.
        return [pattern]
    pattern = os.path.expandvars(os.path.expanduser(pattern))
    return sorted(glob.glob(pattern, recursive=True)) or [pattern]

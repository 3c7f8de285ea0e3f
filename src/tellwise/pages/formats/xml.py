"""XML whose elements know their place in the text, so that one attribute can be changed alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from xml.parsers import expat

from tellwise.errors import DataError
from tellwise.pages.archive import Archive, naming
from tellwise.pages.encoding import Encoded
from tellwise.pages.escaping import quoted
from tellwise.pages.gaps import Slot

_DEEPEST = 256
_MOST_ELEMENTS = 2_000_000
_ATTRIBUTE = re.compile(r"""\s+([^\s=/>]+)\s*=\s*("[^"]*"|'[^']*')""")
_NAME = re.compile(r"<[^\s/>]+")


@dataclass(eq=False, slots=True)
class Node:
    """Names have no prefix: Office's strict and usual namespaces give them the same meanings."""

    name: str
    attributes: dict[str, str]
    start: int
    parent: "Node | None"
    children: list["Node"] = field(default_factory=list)
    text: str = ""

    def get(self, name: str) -> str:
        """An attribute under any prefix, or "" if there is none."""
        found = (value for key, value in self.attributes.items() if _local(key) == name)
        return next(found, "")

    def child(self, *path: str) -> "Node | None":
        found = next((each for each in self.children if each.name == path[0]), None)
        return found.child(*path[1:]) if found and path[1:] else found

    def all(self, *names: str, outside: tuple[str, ...] = ()) -> Iterator["Node"]:
        """The descendants with these names, but for those below the others."""
        stack = self.children[::-1]
        while stack:
            node = stack.pop()
            if node.name in names:
                yield node
            if node.name not in outside:
                stack += node.children[::-1]

    def first(self, name: str) -> "Node | None":
        return next(self.all(name), None)

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            yield (node := node.parent)

    def slot(self, source: str, name: str) -> Slot:
        """For an attribute, which is added last if it is not there."""
        tag = _NAME.match(source, self.start)
        assert tag
        end = tag.end()
        while attribute := _ATTRIBUTE.match(source, end):
            if attribute[1] == name:
                return Slot(*attribute.span(2), partial(_attribute, ""), may_be_empty=False)
            end = attribute.end()
        return Slot(end, end, partial(_attribute, f" {name}="), may_be_empty=False)


def parse_xml(source: str) -> Node:
    """An element above the root. No entity is expanded, and nothing is fetched."""
    encoded, parser = Encoded(source), expat.ParserCreate("utf-8")
    stack, count = [Node("", {}, 0, None)], 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal count
        if (count := count + 1) > _MOST_ELEMENTS or len(stack) > _DEEPEST:
            raise DataError(f"it has over {_MOST_ELEMENTS:,} elements, or {_DEEPEST} levels")
        node = Node(_local(name), attributes, encoded.offset(parser.CurrentByteIndex), stack[-1])
        stack[-1].children.append(node)
        stack.append(node)

    def text(data: str) -> None:
        if not stack[-1].children:
            stack[-1].text += data

    def refuse(*_: object) -> None:
        raise DataError("it declares XML entities, which are not read")

    parser.buffer_text, parser.buffer_size = True, 2**20
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: stack.pop()
    parser.CharacterDataHandler, parser.EntityDeclHandler = text, refuse
    parser.UseForeignDTD(True)  # so that XHTML's &nbsp; is no error
    try:
        parser.Parse(encoded.data, True)
    except expat.ExpatError as error:
        raise DataError(f"not valid XML: {error}") from error
    return stack[0]


def read_xml(archive: Archive, name: str) -> Node:
    source = archive.text(name)
    with naming(name):
        return parse_xml(source)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _attribute(before: str, text: str) -> str:
    return before + quoted(text, special="&<>")

"""JSX and TSX, as tree-sitter parses them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tellwise.errors import DataError
from tellwise.pages.encoding import Encoded
from tellwise.pages.formats.markup import Markup
from tellwise.pages.formats.scripts import Names, descendants, parse_script, text_of
from tellwise.pages.formats.tags import Attribute, closing, computed, html_name, opening
from tellwise.pages.formats.templates import HOLE
from tellwise.pages.traced import Piece, Traced

_ELEMENTS = ("jsx_element", "jsx_self_closing_element")
_IMAGE_TAG = re.compile(rb"<img[\s/>]")
_TEXTS = ("string_fragment", "string", "template_string", "comment", "regex_pattern")
# The grammar takes any & in markup for the start of a character reference.
_BARE_AMPERSAND = re.compile(rb"(?<=\w)&(?=[\w-]+=)|(?<=\w )&(?= \w)|(?<=[A-Z])&(?=[A-Z]\b)")


def jsx(source: str) -> Markup:
    encoded = Encoded(source)
    root = parse_script(encoded.data)
    if root.has_error:
        root = parse_script(_BARE_AMPERSAND.sub(b"|", encoded.data))
        _check_images(root, encoded.data)
    return Markup(Traced(source).rebuilt(_pieces(root, encoded, Names(root))))


def _check_images(root: Node, data: bytes) -> None:
    """The grammar may lag the language, so an error counts only if it could hide an image."""
    for tag in _IMAGE_TAG.finditer(data):
        node = root.named_descendant_for_byte_range(tag.start(), tag.start() + 1)
        is_sound = bool(node and (node.type in _TEXTS or node.type.startswith("jsx_")))
        is_sound &= not (node and node.has_error)
        while node and is_sound:
            is_sound, node = not node.is_error, node.parent
        if not is_sound:
            fault = next((it for it in descendants(root) if it.is_error or it.is_missing), root)
            raise DataError(f"a syntax error at line {fault.start_point[0] + 1} may hide images")


def _pieces(root: Node, encoded: Encoded, names: Names) -> Iterator[Piece]:
    stack: list[Node | Piece] = [root]
    while stack:
        if isinstance(node := stack.pop(), Piece):
            yield node
            continue
        start, inner = encoded.offset(node.start_byte), node.named_children
        if node.type in ("jsx_text", "html_character_reference"):
            yield Piece(encoded.data[node.start_byte : node.end_byte].decode(), start)
        elif node.type in _ELEMENTS:
            tag = inner[0] if node.type == "jsx_element" else node
            name = html_name(text_of(tag.child_by_field_name("name")), names.image_components)
            attributes = tag.children_by_field_name("attribute")
            yield from opening(name, start, [_attribute(it, encoded, names) for it in attributes])
            # An attribute may hold elements too.
            values = [
                it for each in attributes for it in each.named_children if it.type != "string"
            ]
            stack += [*reversed(values), closing(name, start)]
            stack += reversed(inner[1:-1] if node.type == "jsx_element" else [])
        elif node.type == "jsx_expression" and (text := names.value(inner[0] if inner else None)):
            yield Piece(" " * text.isspace() or HOLE, start)
        elif node.type != "string":
            is_top = node.parent == root  # one component's text is not another's context
            stack += [Piece("<hr>" * is_top, start), *reversed(inner)]


def _attribute(node: Node, encoded: Encoded, names: Names) -> Attribute:
    span = encoded.offset(node.start_byte), encoded.offset(node.end_byte)
    if node.type != "jsx_attribute":
        return Attribute(HOLE, "", *span)
    name, value = text_of(node.named_children[0]), node.named_children[-1]
    if len(node.named_children) == 1:
        return Attribute(name, "true", *span)
    if value.type == "string":
        return Attribute(
            name, encoded.data[value.start_byte + 1 : value.end_byte - 1].decode(), *span
        )
    expression = value.named_children[0] if value.named_children else None
    return Attribute(name, computed(name, names.value(expression), text_of(expression)), *span)

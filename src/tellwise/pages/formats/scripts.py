"""JavaScript and TypeScript, as far as they say which picture a tag shows."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

# Parents in which a name is given a value.
_BINDINGS = {
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
    "variable_declarator": "name",
    "arrow_function": "parameter",
    "for_in_statement": "left",
    "pair_pattern": "value",
    "assignment_expression": "left",
}
_PATTERNS = ("array_pattern", "rest_pattern", "assignment_pattern")
_PASSED_ON = re.compile(r"require|useBaseUrl|withBase|import|asset")
_IMAGE_COMPONENTS = {
    "next/image": ("default",),
    "next/legacy/image": ("default",),
    "astro:assets": ("Image", "Picture"),
    "gatsby-plugin-image": ("StaticImage",),
    "@theme/IdealImage": ("default",),
}


def parse_script(data: bytes, *, with_jsx: bool = True) -> Node:
    return Parser(_language(with_jsx)).parse(data).root_node


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def descendants(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


class Names:
    """What a file's imports and constants stand for."""

    def __init__(self, *scripts: Node) -> None:
        self.image_components: set[str] = set()
        self._values: dict[str, str | None] = {}
        for node in (node for script in scripts for node in descendants(script)):
            if node.type == "import_statement":
                self._import(node)
            elif node.type == "shorthand_property_identifier_pattern":
                self.forget(text_of(node))
            elif node.type == "identifier" and (parent := node.parent):
                bound = parent.child_by_field_name(_BINDINGS.get(parent.type, "none"))
                if parent.type in _PATTERNS or bound == node:
                    self._define(text_of(node), self._constant(parent))

    def forget(self, name: str) -> None:
        self._values[name] = None

    def value(self, expression: Node | None) -> str | None:
        """The string or the imported file that it gives, if that is known without running it."""
        if expression is None or expression.has_error:
            return None
        kind, inner = expression.type, expression.named_children
        if kind in ("string", "template_string"):
            is_plain = all(each.type == "string_fragment" for each in inner)
            return text_of(expression)[1:-1] if is_plain else None
        if kind == "identifier":
            return self._values.get(text_of(expression))
        if kind == "member_expression" and text_of(inner[-1]) in ("src", "default", "href"):
            return self.value(inner[0])
        if kind in ("call_expression", "new_expression") and inner[-1].named_children:
            is_url = text_of(inner[0]) == "URL" and "import.meta.url" in text_of(inner[-1])
            if is_url or _PASSED_ON.fullmatch(text_of(inner[0])):
                return self.value(inner[-1].named_children[0])
        return self.value(inner[0]) if kind == "parenthesized_expression" else None

    def value_of(self, expression: str) -> str | None:
        found = parse_script(f"({expression})".encode(), with_jsx=False)
        statement = found.named_children[0]
        return None if found.has_error else self.value(statement.named_children[0])

    def _constant(self, declarator: Node) -> str | None:
        is_constant = declarator.parent and declarator.parent.children[0].type == "const"
        return self.value(declarator.child_by_field_name("value")) if is_constant else None

    def _define(self, name: str, value: str | None) -> None:
        # Scopes are not followed, so a name that is given twice may mean either.
        self._values[name] = None if name in self._values else value

    def _import(self, statement: Node) -> None:
        module = text_of(statement.child_by_field_name("source"))[1:-1]
        for node in descendants(statement):
            if node.type == "import_specifier":
                exported, name = text_of(node.named_children[0]), text_of(node.named_children[-1])
            elif node.type == "identifier" and node.parent and node.parent.type == "import_clause":
                exported, name = "default", text_of(node)
            else:
                continue
            is_file = exported == "default" and re.search(r"\.\w+(?:\?.*)?$", module)
            self._define(name, module if is_file else None)
            if exported in _IMAGE_COMPONENTS.get(module, ()):
                self.image_components.add(name)


@cache
def _language(with_jsx: bool) -> Language:
    grammars = tree_sitter_typescript
    return Language(grammars.language_tsx() if with_jsx else grammars.language_typescript())

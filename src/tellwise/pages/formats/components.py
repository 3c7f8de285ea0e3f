"""Vue, Svelte and Astro files: HTML with JavaScript in it.

Their compilers run only under Node. So the JavaScript is cut out here, by their rules, and goes to
tree-sitter, and the rest goes to the HTML parser.
"""

import re
from html import unescape
from typing import Literal

from tellwise.errors import DataError
from tellwise.pages.escaping import quoted
from tellwise.pages.formats.markup import Markup
from tellwise.pages.formats.scripts import Names, parse_script
from tellwise.pages.formats.tags import VOID, Attribute, closing, computed, html_name, opening
from tellwise.pages.formats.templates import HOLE
from tellwise.pages.traced import Piece, Traced

Language = Literal["vue", "svelte", "astro"]

_FRONT_MATTER = re.compile(r"\ufeff?\s*---(.*?)[\r\n][ \t]*---", re.DOTALL)
_SCRIPT = re.compile(r"""<script\b(?:[^<>"']|"[^"]*"|'[^']*')*+>(.*?)</script""", re.DOTALL)
_LOCAL_NAMES = re.compile(
    r"""v-for=["'](.*?)\s(?:in|of)\s | (?:v-slot[\w:.-]*|\s\#[\w.-]+|slot-scope)=["']([^"']*)
    | \{\#each\s[^\n]*?\sas\s(.*) | \{(?::then|\#snippet|@const)([^=\n]*) | \slet:(\w+)
    | \(([^()]*)\)\s*=> | (\w+)\s*=>""",
    re.VERBOSE,
)
_IN_MARKUP = re.compile(
    r"<!--|</(?P<closing>[^\s<>]*)\s*>|<(?P<opening>[A-Za-z][^\s/>{]*|(?=>))|\{"
)
_IN_TAG = re.compile(
    r"""\s*(?:(?P<end>/?>)|(?P<spread>\{)|(?P<name>[^\s=>/{]+)(?P<is>\s*=\s*)?|/)"""
)
_IN_SCRIPT = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | '(?:\\.|[^\\'\n])*' | "(?:\\.|[^\\"\n])*" | [{}`]
    | (?:(?<=[(,=:?\[!&|{;])|(?<==>)|(?<=\breturn)) \s*
      (?: /(?![/*])(?:\\.|\[(?:\\.|[^\\\]\n])*+\]|[^\\/\n\[])++/ | (?P<tag>(?=<[A-Za-z>!])) )""",
    re.VERBOSE | re.DOTALL,
)
_IN_TEMPLATE_STRING = re.compile(r"\\.|`|\$\{", re.DOTALL)
_SVELTE_BLOCK_END = re.compile(r"\{\s*/\w+\s*\}")
_NEXT_TAG = re.compile(r"\s*(?=<[A-Za-z>!])")
_VUE_BINDING = re.compile(r"(?:v-bind:|:|\.)([\w-]+)[\w.]*")
_RAW = ("script", "style", "textarea")


def component(source: str, language: Language) -> Markup:
    head = _FRONT_MATTER.match(source) if language == "astro" else None
    scripts = [head[1]] if head else _SCRIPT.findall(source)
    names = Names(*(parse_script(each.encode(), with_jsx=False) for each in scripts))
    start = head.end() if head else 0
    for local in _LOCAL_NAMES.finditer(source, start):
        for name in re.findall(r"[\w$]+", "".join(local.groups(""))):
            names.forget(name)
    scanner = _Scanner(source, language, names, start)
    try:
        scanner.markup()
    except RecursionError:
        raise DataError("it is nested too deeply") from None
    html = Traced(source).rebuilt(scanner.pieces)
    return Markup(html, quoting=_quoted_for_astro if language == "astro" else quoted)


def _quoted_for_astro(text: str, quote: str) -> str:
    """Its compiler copies a backslash into JavaScript unescaped, even one written as &#92;."""
    return quoted(text.replace("\\", "\N{REVERSE SOLIDUS OPERATOR}"), quote)


class _Scanner:
    def __init__(self, source: str, language: Language, names: Names, start: int) -> None:
        self._source, self._language, self._names, self._at = source, language, names, start
        self.pieces: list[Piece] = []

    def markup(self, *, one_element: bool = False) -> None:
        open_tags: list[str] = []
        while found := _IN_MARKUP.search(self._source, self._at):
            self.pieces.append(Piece(self._source[self._at : found.start()], self._at))
            self._at = found.end()
            if found[0] == "<!--":
                self._skip_past("-->", found.start())
            elif found[0] == "{":
                self._interpolation(found.start())
            elif (name := found["closing"]) is not None:
                self.pieces.append(closing(self._html_name(name), found.start()))
                while name in open_tags and open_tags.pop() != name:
                    pass
            elif self._element(found["opening"], found.start(), is_block=not open_tags):
                open_tags.append(found["opening"])
            if one_element and not open_tags:
                return

    def _element(self, name: str, start: int, *, is_block: bool) -> bool:
        """Reads the start tag, and says whether content follows."""
        attributes, is_empty = self._attributes(start)
        given = {each.name: each.value for each in attributes}
        is_block &= self._language == "vue"
        if is_block and name == "template" and given.get("lang", "html") != "html":
            raise DataError(f"its template is in {given['lang']}, which is not read")
        if not is_empty and (
            name in _RAW or "is:raw" in given or (is_block and name != "template")
        ):
            self._skip_past(f"</{name}", start)
            self._skip_past(">", start)
            return False
        tag = self._html_name(name)
        self.pieces += opening(tag, start, attributes)
        if is_empty:
            self.pieces.append(closing(tag, start))
        return not (is_empty or name in VOID)

    def _attributes(self, tag_start: int) -> tuple[list[Attribute], bool]:
        attributes: list[Attribute] = []
        while found := _IN_TAG.match(self._source, self._at):
            self._at = found.end()
            if found["end"]:
                return attributes, found["end"] == "/>"
            if found["spread"] and self._language != "vue":
                code = self._script(start := found.start("spread")).strip()
                # {src} is short for src={src}. An attachment or a comment sets no attribute.
                name = code if code.isidentifier() else HOLE
                if not code.startswith(("@attach", "/")):
                    attributes.append(Attribute(name, self._computed(name, code), start, self._at))
            elif name := found["name"]:
                value = self._value(name) if found["is"] else ""
                if self._language == "vue":
                    name, value = self._bound(name, value)
                attributes.append(Attribute(name, value, found.start("name"), self._at))
        raise self._unclosed("a tag", tag_start)

    def _value(self, name: str) -> str:
        start, first = self._at, self._source[self._at : self._at + 1]
        if first == "{" and self._language != "vue":
            return self._computed(name, self._script(start))
        if first == "`" and self._language == "astro":
            self._template_string(start)
            return self._computed(name, self._source[start : self._at])
        quote = first if first in ("'", '"') else ""
        ending = quote or (r"\s|>" if self._language == "vue" else r"\s|/?>")
        stop = re.compile(ending + r"|\{" * (self._language == "svelte"))
        value, self._at = "", start + len(quote)
        while found := stop.search(self._source, self._at):
            value += self._source[self._at : found.start()]
            if found[0] != "{":
                self._at = found.start() + len(quote)
                return value
            code = self._script(found.start()).strip()
            # SvelteKit's names for the site's own address.
            value += "" if code in ("base", "assets") else self._computed(name, code)
        raise self._unclosed("an attribute", start)

    def _bound(self, name: str, value: str) -> tuple[str, str]:
        if binding := _VUE_BINDING.fullmatch(name):
            return binding[1], self._computed(binding[1], unescape(value) or binding[1])
        return (
            (HOLE, "") if name == "v-bind" or name.startswith((":[", "v-bind:[")) else (name, value)
        )

    def _computed(self, name: str, code: str) -> str:
        is_needed = name.lower().endswith(("src", "srcset", "alt", "role", "type"))
        return computed(name, self._names.value_of(code) if is_needed else None, code)

    def _interpolation(self, start: int) -> None:
        if self._language == "vue":
            if self._source.startswith("{{", start) and self._source.find("}}", start) > 0:
                self._skip_past("}}", start)
        elif self._language == "svelte" and (end := _SVELTE_BLOCK_END.match(self._source, start)):
            self._at = end.end()
        else:
            self._script(start)
        self.pieces.append(Piece(HOLE, start))

    def _script(self, start: int) -> str:
        """Reads from a brace to its match. In Astro, the tags on the way are markup."""
        depth, self._at = 0, start
        while found := _IN_SCRIPT.search(self._source, self._at):
            self._at = found.end()
            if found[0] == "`":
                self._template_string(found.start())
            elif found["tag"] is not None and self._language == "astro":
                while following := _NEXT_TAG.match(self._source, self._at):
                    self._at = following.end()
                    self.markup(one_element=True)
            elif found["tag"] is not None:
                self._at += 1
            elif not (depth := depth + (found[0] == "{") - (found[0] == "}")):
                return self._source[start + 1 : self._at - 1]
        raise self._unclosed("a brace", start)

    def _template_string(self, start: int) -> None:
        self._at = start + 1
        while found := _IN_TEMPLATE_STRING.search(self._source, self._at):
            self._at = found.end()
            if found[0] == "`":
                return
            if found[0] == "${":
                self._script(found.end() - 1)
        raise self._unclosed("a backtick", start)

    def _skip_past(self, ending: str, start: int) -> None:
        if (found := self._source.find(ending, self._at)) < 0:
            raise self._unclosed("a tag or comment", start)
        self._at = found + len(ending)

    def _html_name(self, name: str) -> str:
        return html_name(name, self._names.image_components)

    def _unclosed(self, what: str, start: int) -> DataError:
        line = self._source.count("\n", 0, start) + 1
        return DataError(f"{what} at line {line} is never closed")

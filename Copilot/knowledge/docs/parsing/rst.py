"""reStructuredText as HTML. Docutils lacks Sphinx's directives and roles, so these stand in."""

import re
from typing import Any

from docutils import core, nodes  # type: ignore[import-untyped]
from docutils.parsers.rst import Directive, directives, roles  # type: ignore[import-untyped]

_SETTINGS = {
    # A document may not read another file, or a URL.
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "_disable_config": True,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "doctitle_xform": False,
    "initial_header_level": 1,
    "embed_stylesheet": False,
    "stylesheet_path": [],
}
_STANDARD = ("table", "list-table", "csv-table", "replace", "unicode", "parsed-literal", "rubric")
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode", "testoutput", "productionlist")
_SILENT = {
    *("toctree", "contents", "index", "include", "literalinclude", "raw", "image", "meta"),
    *("highlight", "role", "default-role", "default-domain", "sectnum", "tabularcolumns"),
    *("testsetup", "testcleanup", "moduleauthor", "sectionauthor", "codeauthor", "program"),
    *("kernel-doc", "graphviz", "audit-event"),
}
_WRAPPERS = ("only", "container", "figure", "rst-class", "cssclass", "glossary", "hlist")
_CLASSES = ("class", "exception")
_PYTHON = (*_CLASSES, "function", "method", "classmethod", "staticmethod", "attribute", "data")
_ENTRIES = (*_PYTHON, "option", "cmdoption", "envvar", "confval", "describe", "macro", "type")
_LABELS = {"versionadded": "New in version", "versionchanged": "Changed in version"}
_PROSE_ROLES = {
    *("ref", "doc", "term", "abbr", "dfn", "guilabel", "menuselection", "emphasis", "strong"),
    *("sub", "sup"),
}
_standard_directive = directives.directive


def to_html(source: str) -> str:
    # Docutils has no hook for unknown names. This process is ours alone.
    directives.directive, roles.role = _find_directive, lambda *_: (_role, [])
    parts = core.publish_parts(source, writer="html5", settings_overrides=_SETTINGS)
    return f"<body>{parts['body']}"


def _find_directive(name: str, *context: Any) -> Any:
    if name in _STANDARD:
        return _standard_directive(name, *context)
    return _Directive, []


def _role(name: str, raw: str, text: str, *_context: Any) -> tuple[list[Any], list[Any]]:
    text = re.sub(r"(?<=\S)\s+<[^<>]*>$", "", nodes.unescape(text)).removeprefix("!")
    if text.startswith("~") and name != "file":
        text = text[1:].rpartition(".")[2]
    if name in ("pep", "rfc", "issue"):
        return [nodes.Text(f"{name.upper()} {text}")], []
    return [nodes.Text(text) if name in _PROSE_ROLES else nodes.literal(raw, text)], []


class _Directive(Directive):
    """Any directive. Having no options, it finds them at the end of its argument."""

    optional_arguments = 1
    final_argument_whitespace = has_content = True

    def run(self) -> list[Any]:
        name = self.name.lower().rpartition(":")[2]
        argument = re.split(r"(?m)^\s*:[\w-]+:(?: |$)", "".join(self.arguments))[0].strip()
        if name in _SILENT:
            return []
        if name in _CODE:
            lines = [*argument.splitlines()[1:], *self.content]
            return [nodes.literal_block("", "\n".join(lines))]
        if name in ("module", "currentmodule"):
            self.state.document["module"] = "" if argument == "None" else argument
            return self._body()
        if name in _WRAPPERS:
            return self._body()
        if name in _ENTRIES and argument:
            return [self._entry(name, argument)]
        label = _LABELS.get(name, name.capitalize() + ":")
        words, _messages = self.state.inline_text(f"{label} {argument}", self.lineno)
        return [nodes.paragraph("", "", *words), *self._body()]

    def _body(self) -> list[Any]:
        self.state.nested_parse(self.content, self.content_offset, holder := nodes.Element())
        return list(holder.children)

    def _entry(self, kind: str, signatures: str) -> Any:
        document = self.state.document
        outer, own = document.get("class", ""), re.split(r"[(\[\s]", signatures)[0]
        name, ids = own, []
        if outer and not name.startswith(f"{outer}."):
            name = f"{outer}.{name}"
        if self.name.removeprefix("py:") in _PYTHON:
            ids = [".".join(filter(None, (document.get("module"), name)))]
            signatures = ids[0] + signatures.removeprefix(own)
        term = nodes.term("", signatures.replace("\\\n", ""), classes=["sig"], ids=ids)
        document["class"] = name if kind in _CLASSES else outer
        definition = nodes.definition("", *self._body())
        document["class"] = outer
        return nodes.definition_list("", nodes.definition_list_item("", term, definition))

"""YAML into typed structures, with errors that name file, line and key.

A field's type decides how a scalar is read, never YAML's guess: `version: 2.10` and `say: no` stay as written.
"""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect as types

from tdab_behave.errors import Refusal, located, no_such
from tdab_behave.reading.layout import first_tabbed_line, layouts
from tdab_behave.reading.text import flag, number, read_text, shown, whole_number

T = TypeVar("T")

MAX_NODES = 200_000
MAX_DEPTH = 50
_SCALARS: dict[type, Any] = {
    types.StrType: str,
    types.IntType: whole_number,
    types.FloatType: number,
    types.BoolType: flag,
}
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load(path: Path, shape: type[T]) -> T:
    """The content as a `shape`: a Struct, which may refuse in `__post_init__`, or a list, tuple or dict of them."""
    name, text = shown(path), read_text(path)
    readings: list[T] = []
    refusals = []
    for layout in layouts(text):
        try:
            readings.append(_Reader(name).read(_composed(layout, name), types.type_info(shape), ()))
        except Refusal as refusal:
            refusals.append(refusal)
    if not readings:
        raise refusals[-1]
    if any(reading != readings[0] for reading in readings):
        raise Refusal(
            f"{name}:{first_tabbed_line(text)}: the meaning depends on how wide a tab is. Indent with spaces."
        )
    return readings[0]


def _composed(text: str, name: str) -> yaml.Node:
    try:
        depth, lines = 0, text.split("\n")
        # libyaml's composer recurses in C, where deep nesting would crash the process.
        for event in yaml.parse(text, Loader=_Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise Refusal(f"{name}: it is nested past the limit of {MAX_DEPTH} levels.")
            if isinstance(event, yaml.ScalarEvent):
                _require_whole(event, lines, name)
        node = yaml.compose(text, Loader=_Loader) or yaml.compose("~", Loader=_Loader)
        assert node
        return node
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        context = f" ({error.context}, line {error.context_mark.line + 1})" if error.context_mark else ""
        quoted = "".join(text.split("\n")[line - 1 : line]).strip()[:80]
        advice = "\nPut a value that starts with * in quotes." if "alias" in f"{error.context} {error.problem}" else ""
        raise Refusal(f"{name}:{line}: this is not valid YAML: {error.problem}{context}: {quoted}{advice}") from None
    except yaml.YAMLError as error:
        cause = str(error).splitlines()[0]
        raise Refusal(f"{name}: this is not valid YAML: {cause}. Save it as plain UTF-8 text.") from None


def _require_whole(event: Any, lines: list[str], name: str) -> None:
    """YAML would drop the start of `! grep x` as a tag, and the end of `Fixes #12` as a comment."""
    end = event.end_mark
    rest = "" if event.style else "".join(lines[end.line : end.line + 1])[end.column :]
    in_quotes = rest and '"' in re.sub("\"[^\"]*\"|'[^']*'", "", event.value)
    cut = re.search("[A-Za-z]", event.value) and re.match(r"\s+#" if in_quotes else r" #\d", rest)
    if cut or (event.tag or "").startswith("!"):
        lost = "what follows the # as a comment" if cut else f'"{event.tag}" as a tag'
        raise Refusal(f"{name}:{event.start_mark.line + 1}: YAML would drop {lost}. Put the whole value in quotes.")


def scalar(text: str, kind: types.Type) -> Any:
    """One typed-in value, from a file or a command line, as its field's type."""
    if isinstance(kind, types.UnionType):
        return scalar(text, kind.types[0])
    if isinstance(kind, types.LiteralType):
        if text.lower() not in kind.values:
            raise Refusal(f'"{text}" is not one of: {", ".join(map(str, kind.values))}.')
        return text.lower()
    if type(kind) not in _SCALARS:
        raise Refusal(f'expected {_described(kind)}, but found "{text}".')
    value = _SCALARS[type(kind)](text)
    if isinstance(kind, types.IntType | types.FloatType):
        if kind.ge is not None and value < kind.ge:
            raise Refusal(f"{text} is too small; the least is {kind.ge}.")
        if kind.gt is not None and value <= kind.gt:
            raise Refusal(f"{text} is too small; it must be more than {kind.gt}.")
        if kind.le is not None and value > kind.le:
            raise Refusal(f"{text} is too large; the limit is {kind.le}.")
    return value


def _unquoted(node: yaml.ScalarNode) -> str:
    """To YAML, curly quotes around a value would be part of it."""
    text = str(node.value) if node.style else str(node.value).strip()
    if node.style or text[:1] not in tuple("“„‘"):
        return text
    if not re.search("[”“’]", text[1:]):
        raise Refusal(f"the curly quote in {text} is not closed. Write straight quotes.")
    return found[1] or found[2] or "" if (found := re.fullmatch("[“„]([^“”]*)[”“]|‘([^‘]*)’", text)) else text


def _node_type(kind: types.Type) -> type[yaml.Node]:
    if isinstance(kind, types.StructType | types.DictType):
        return yaml.MappingNode
    return yaml.SequenceNode if isinstance(kind, types.CollectionType) else yaml.ScalarNode


def _described(kind: types.Type) -> str:
    names: dict[type, str] = {yaml.MappingNode: "keys with values", yaml.SequenceNode: "a list"}
    return names.get(_node_type(kind), "a single value (put it in quotes if it holds a colon or a brace)")


class _Reader:
    def __init__(self, name: str) -> None:
        self._name = name
        self._nodes = 0

    def read(self, node: yaml.Node, kind: types.Type, keys: tuple[str, ...]) -> Any:
        self._nodes += 1
        if self._nodes > MAX_NODES or len(keys) > MAX_DEPTH:
            raise Refusal(f"{self._name}: more than the limit of {MAX_NODES} values, or of {MAX_DEPTH} levels.")
        empty = node.tag.endswith(":null")
        if isinstance(kind, types.UnionType):
            kinds = [each for each in kind.types if not isinstance(each, types.NoneType)]
            fitting = [each for each in kinds if _node_type(each) is type(node)] or kinds
            return None if empty and kind.includes_none else self.read(node, fitting[0], keys)
        if isinstance(kind, types.StructType | types.DictType) and (empty or isinstance(node, yaml.MappingNode)):
            pairs = {} if empty else self._pairs(node, keys)
            if isinstance(kind, types.StructType):
                return self._struct(node, pairs, kind, keys)
            return {key: self.read(value, kind.value_type, (*keys, key)) for key, (_, value) in pairs.items()}
        if isinstance(kind, types.CollectionType):
            items = node.value if isinstance(node, yaml.SequenceNode) else [] if empty else [node]
            values = [self.read(item, kind.item_type, keys) for item in items]
            return values if isinstance(kind, types.ListType) else tuple(values)
        with located(self._place(node, keys)):
            if not isinstance(node, yaml.ScalarNode):
                raise Refusal(f"expected {_described(kind)}.")
            return scalar(_unquoted(node), kind)

    def _pairs(self, node: yaml.Node, keys: tuple[str, ...]) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if key.tag.endswith(":merge") and isinstance(value, yaml.MappingNode) and value is not node:
                merged |= self._pairs(value, keys)
            elif (word := str(key.value).strip()) in own:
                first = own[word][0].start_mark.line + 1
                raise Refusal(f'{self._place(key, keys)}: "{word}" is given twice, first on line {first}. Keep one.')
            else:
                own[word] = (key, value)
        return merged | own

    def _struct(
        self,
        node: yaml.Node,
        pairs: dict[str, tuple[yaml.Node, yaml.Node]],
        kind: types.StructType,
        keys: tuple[str, ...],
    ) -> msgspec.Struct:
        fields = {field.encode_name: field for field in kind.fields}
        values = {}
        for word, (key, value) in pairs.items():
            if word not in fields:
                with located(self._place(key, keys)):
                    raise no_such("key", word, fields)
            values[fields[word].name] = self.read(value, fields[word].type, (*keys, word))
        with located(self._place(node, keys)):
            for field in fields.values():
                if field.required and field.name not in values:
                    raise Refusal(f'the key "{field.encode_name}" is missing.')
            return kind.cls(**values)

    def _place(self, node: yaml.Node, keys: tuple[str, ...]) -> str:
        return f"{self._name}:{node.start_mark.line + 1}" + (f": {'.'.join(keys)}" if keys else "")

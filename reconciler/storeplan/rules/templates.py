"""Jinja templates with no way out, bounded in time and size. `plan` evaluates conditions from untrusted manifests.

Jinja's sandbox bounds neither time nor memory, so the language is cut down to what can be metered, and every
expression that makes a new value is wrapped in a filter that charges for it.
"""

import json
import operator
import time
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from storeplan.core.faults import Refused
from storeplan.core.want import Json

MAX_SOURCE = 20_000
MAX_VALUE = 2_000_000
MAX_WORK = 20_000_000
MAX_SECONDS = 2.0

Place = Callable[[str, str], str]  # Escapes a value, given the text before it.

_FILTERS = """abs capitalize default first float int items last length list lower map max min reject rejectattr reverse
    select selectattr sort string title truncate unique upper"""
_TESTS = "defined undefined none string number mapping true false eq equalto ne lt le gt ge in"
_METHODS: dict[type, tuple[str, ...]] = {
    str: ("startswith", "endswith", "lower", "upper", "split", "splitlines"),
    dict: ("get", "items", "keys", "values"),
}
_LOOP = ("index", "index0", "first", "last", "length")
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)
_METERED = (
    nodes.Filter,
    nodes.Test,
    nodes.Call,
    nodes.Compare,
    nodes.Getitem,
    nodes.BinExpr,
    nodes.List,
    nodes.Tuple,
    nodes.Dict,
)
_OPERATORS = {"*": operator.mul, "%": operator.mod, "//": operator.floordiv}


class TemplateFault(Refused):
    pass


class _Meter:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.text = ""
        self.value: Json = None
        self._left = MAX_WORK
        self._deadline = time.monotonic() + MAX_SECONDS

    def charge(self, size: int) -> None:
        self._left -= size
        if size > MAX_VALUE or self._left < 0:
            raise TemplateFault(f"it makes more text than the limit of {MAX_VALUE:,} characters")
        if time.monotonic() > self._deadline:
            raise TemplateFault(f"it takes longer than the limit of {MAX_SECONDS:g} seconds")


_METER: ContextVar[_Meter] = ContextVar("meter")


def _size(value: Any) -> int:
    """Stops counting beyond the limit, since a list may hold one large value many times."""
    total, waiting = 0, [value]
    while waiting and total <= MAX_VALUE:
        each = waiting.pop()
        if isinstance(each, Undefined):
            each._fail_with_undefined_error()
        elif isinstance(each, str):
            total += len(each) + 1
        elif isinstance(each, dict | list | tuple):
            total += len(each) + 1
            waiting += (*each, *each.values()) if isinstance(each, dict) else each
        elif each is None or isinstance(each, int | float):
            total += 1 + (each.bit_length() // 3 if isinstance(each, int) else 0)
        else:
            raise TemplateFault("it uses a method as a value")
    return total


class JsonText(str):
    """Text that spells a value as JSON, so that a JSON body need not quote it again."""


def _as_json(value: Json) -> JsonText:
    return JsonText(json.dumps(value, ensure_ascii=False))


def as_text(value: Json) -> str:
    if value is None:
        return JsonText("")
    return value if isinstance(value, str) else _as_json(value)


# Jinja would run a filter that takes no context while it compiles.
@pass_context
def _metered(context: Context, value: Any) -> Any:
    if isinstance(value, Undefined):
        return value  # `default` and `is defined` may still want it.
    value = list(value) if isinstance(value, Iterator | ItemsView | KeysView | ValuesView) else value
    _METER.get().charge(_size(value))
    return value


@pass_context
def _placed(context: Context, value: Any) -> str:
    meter = _METER.get()
    meter.charge(_size(value))
    return meter.place(as_text(value), meter.text)


@pass_context
def _kept(context: Context, value: Any) -> str:
    _METER.get().charge(_size(value))
    _METER.get().value = value
    return ""


@pass_context
def _join(context: Context, items: Iterable[Any], between: str = "") -> str:
    parts = list(map(as_text, items))
    _METER.get().charge(sum(map(len, parts)) + len(between) * len(parts))
    return between.join(parts)


@pass_context
def _replace(context: Context, text: str, old: str, new: str) -> str:
    _METER.get().charge(len(text) + text.count(old) * len(new))
    return text.replace(old, new)


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({*_OPERATORS, "**"})

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, keep_trailing_newline=True, optimized=False)
        self.globals.clear()
        self.tests = {name: self.tests[name] for name in _TESTS.split()}
        self.filters = {name: self.filters[name] for name in _FILTERS.split()} | {
            "join": _join,
            "replace": _replace,
            "round": lambda number, digits=0: round(float(number), digits),
            "tojson": _as_json,
            "trim": lambda text: text.strip(),
        }
        self.offered = sorted(self.filters)
        self.filters |= {"_metered": _metered, "_placed": _placed, "_kept": _kept}

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Keys come first, so that `event.items` is the field and not the method."""
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if attribute in (_LOOP if isinstance(obj, LoopContext) else _METHODS.get(type(obj), ())):
            return getattr(obj, attribute)
        return obj if isinstance(obj, Undefined) else self.undefined(f"there is no field `{attribute}`")

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Filters such as `sort` come here once for each item and each part of their `attribute`."""
        try:
            value = obj if isinstance(obj, Undefined) else obj[argument]
        except (TypeError, LookupError):
            value = self.undefined(f"there is no field `{str(argument)[:100]}`")
        _METER.get().charge(len(value) if isinstance(value, str) else 1)
        return value

    def call_test(self, *args: Any, **kwargs: Any) -> Any:
        """`select` comes here for each item, as `map` comes to `call_filter`."""
        _METER.get().charge(1)
        return super().call_test(*args, **kwargs)

    def call_filter(self, *args: Any, **kwargs: Any) -> Any:
        _METER.get().charge(1)
        return super().call_filter(*args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator not in _OPERATORS or not all(
            isinstance(each, int | float) and abs(each) < 1e18 for each in (left, right)
        ):
            raise TemplateFault("`*`, `//` and `%` take numbers only, and `**` is not available")
        return _OPERATORS[operator](left, right)


_ENVIRONMENT = _Environment()


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class _Metering(NodeTransformer):
    def __init__(self, output: str) -> None:
        self._output = output

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if (isinstance(node, nodes.Stmt) and not isinstance(node, _STATEMENTS)) or getattr(node, "recursive", False):
            raise TemplateFault("its only statements can be `if`, `for` and `set NAME = …`")
        if isinstance(node, nodes.Filter) and node.name not in _ENVIRONMENT.offered:
            raise TemplateFault(f"`{node.name}` is not one of the filters {', '.join(_ENVIRONMENT.offered)}")
        node = super().generic_visit(node)
        if isinstance(node, nodes.Output):
            node.nodes = [
                each if isinstance(each, nodes.TemplateData) else _through(self._output, each) for each in node.nodes
            ]
        elif isinstance(node, nodes.For):
            node.iter = _through("_metered", node.iter)
            node.body.insert(0, nodes.ExprStmt(_through("_metered", nodes.Const(0))))
        elif isinstance(node, nodes.Concat):
            return _through("join", _through("_metered", nodes.List(node.nodes)))
        elif isinstance(node, _METERED) and getattr(node, "ctx", "load") == "load":
            return _through("_metered", node)
        return node


class Template:
    """`lone` is a template that is one expression and nothing else. `paths` are the fields that it reads.

    `compared` has each field that it tests for being equal to some text, or among some texts, with that text.
    """

    def __init__(self, source: str) -> None:
        if len(source) > MAX_SOURCE:
            raise TemplateFault(f"it is longer than {MAX_SOURCE:,} characters")
        try:
            tree = _ENVIRONMENT.parse(source)
            own = {each.name for each in tree.find_all(nodes.Name) if each.ctx != "load"} | {"loop"}
            self.paths = {path for each in tree.find_all(nodes.Expr) if (path := _path(each)) and path[0] not in own}
            self.compared = {pair for each in tree.find_all((nodes.Compare, nodes.Test)) for pair in _compared(each)}
            match tree.body:
                case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
                    self.lone = True
                case _:
                    self.lone = False
            tree = _Metering("_kept" if self.lone else "_placed").visit(tree)
            self._compiled = _ENVIRONMENT.from_string(tree.set_lineno(1).set_environment(_ENVIRONMENT))
        except TemplateSyntaxError as error:
            raise TemplateFault(str(error.message).rstrip(".")) from None
        except (RecursionError, SyntaxError, MemoryError, ValueError):
            raise TemplateFault("it is nested too deeply, or a number in it is too long") from None

    def render(self, context: Mapping[str, Json], place: Place = lambda text, _: text) -> Json:
        """Text, or the value of a lone expression as it is."""
        _METER.set(meter := _Meter(place))
        try:
            for chunk in self._compiled.generate(context):
                meter.charge(len(chunk))
                meter.text += chunk
                if len(meter.text) > MAX_VALUE:
                    meter.charge(len(meter.text))
        except Refused:
            raise
        except Exception as error:
            raise TemplateFault(str(error).rstrip(".") or type(error).__name__) from None
        return meter.value if self.lone else meter.text


def _path(node: nodes.Node) -> tuple[str, ...]:
    match node:
        case nodes.Name(name=name):
            return (name,)
        case nodes.Getattr(node=inner, attr=name) | nodes.Getitem(node=inner, arg=nodes.Const(value=str(name))):
            return (*head, name) if (head := _path(inner)) else ()
    return ()


def _compared(test: nodes.Node) -> Iterator[tuple[tuple[str, ...], str]]:
    """The field and the text of `a == "x"`, `a is eq("x")`, `a in ["x", "y"]` and their opposites."""
    operands: list[tuple[str, nodes.Expr, nodes.Expr]] = []
    if isinstance(test, nodes.Compare):
        operands = [(each.op, test.expr, each.expr) for each in test.ops]
    elif isinstance(test, nodes.Test):
        operands = [(test.name, test.node, each) for each in test.args]
    for operation, left, right in operands:
        if operation in ("eq", "equalto", "ne"):
            pairs = [(left, right), (right, left)]
        else:
            pairs = [(left, each) for each in right.items] if isinstance(right, nodes.List | nodes.Tuple) else []
        for field, other in pairs:
            if isinstance(other, nodes.Const) and isinstance(other.value, str):
                yield _path(field), other.value


def is_template(value: Json) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


template = lru_cache(maxsize=4096)(Template)

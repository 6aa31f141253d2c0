"""An action's arguments: checked as they are written, and again once they are rendered."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from storeplan.core.action import Action, Arg, Fields, Shape, Spot
from storeplan.core.diagnostic import Diagnostics, Origin, did_you_mean
from storeplan.core.faults import Refused
from storeplan.core.want import Json
from storeplan.manifest.tree import Map, Seq
from storeplan.rules.fields import nearest, shape_at
from storeplan.rules.templates import JsonText, Place, TemplateFault, as_text, is_template, template


def with_defaults(action: Action, written: Mapping[str, Json]) -> dict[str, Json]:
    return {
        name: arg.default if written.get(name) is None else _fitted(arg, written[name])
        for name, arg in action.args.items()
    }


def check_template(source: str, at: Origin, context: Fields, found: Diagnostics) -> None:
    try:
        paths = template(source).paths
    except TemplateFault as fault:
        found.error("bad-template", f"The template is not valid: {fault}.", at)
        return
    for path in sorted(paths):
        if not shape_at(context, path) and not any(other[: len(path)] == path != other for other in paths):
            name = ".".join(path)
            found.error("unknown-field", f"There is no `{name}` here.", at, nearest(context, name))


def check_arguments(kind: str, action: Action, written: Map, context: Fields, found: Diagnostics) -> None:
    own = Diagnostics()
    for name, arg in action.args.items():
        if arg.required and written.get(name) is None:
            own.error("missing-argument", f"`{kind}` needs `{name}`.", written.origin, "Add it under `args`.")
    for name, value in written.items():
        if name not in action.args:
            remedy = did_you_mean(name, action.args, f"It takes {', '.join(action.args) or 'none'}.")
            own.error("unknown-key", f"`{kind}` has no argument `{name}`.", written.at[name], remedy)
        elif value is not None:
            _check_argument(name, action.args[name], value, written.at[name], context, own)
    if not list(own):
        try:
            given = with_defaults(action, written)
            for message in action.check(given):
                own.error("bad-value", message, written.origin)
            if not own.errors:
                for message in action.refusals(given):
                    own.warn("refused-action", f"`{kind}` will be refused. {message}", written.origin)
            action.contract(given)
        except Exception as error:
            own.error("bad-value", f"`{kind}` cannot check these arguments: {error!r}.", written.origin)
    found.extend(own)


def _check_argument(name: str, arg: Arg, value: Json, at: Origin, context: Fields, found: Diagnostics) -> None:
    secret = arg.secret or arg.secret_only
    if arg.secret_only and not _is_reference(value):
        found.error("bad-value", f"`{name}` is a secret, and cannot stand in the manifest.", at, "Write `{env: NAME}`.")
    elif (
        not is_template(value)
        and not (secret and _is_reference(value))
        and (fault := _misfit(arg, _fitted(arg, value)))
    ):
        found.error("bad-value", f"`{name}` {fault}.", at)
    for leaf, where in leaves(value, at):
        if _is_reference(leaf) and not secret:
            found.error("bad-value", f"`{name}` is not a secret, and cannot come from the environment.", where)
        elif is_template(leaf) and arg.literal:
            found.error("bad-value", f"`{name}` takes no template, so that no event can choose it.", where)
        elif is_template(leaf):
            check_template(leaf, where, context, found)


def leaves(value: Json, at: Origin) -> Iterator[tuple[Json, Origin]]:
    if isinstance(value, Map) and not _is_reference(value):
        for key in value:
            yield from leaves(value[key], value.at[key])
    elif isinstance(value, Seq):
        for each, where in zip(value, value.at, strict=True):
            yield from leaves(each, where)
    else:
        yield value, at


def _is_reference(value: Json) -> bool:
    return isinstance(value, dict) and list(value) == ["env"] and isinstance(value["env"], str)


def _fitted(arg: Arg, value: Json) -> Json:
    """Converts a value to the argument's shape. The YAML reader gives `2` as a number and `1.5` as text."""
    if arg.shape is Shape.TEXT and type(value) is int:
        return str(value)
    if arg.shape is Shape.NUMBER and isinstance(value, str):
        with suppress(ValueError):
            if math.isfinite(number := float(value)):
                return int(number) if number.is_integer() else number
    return value


def _misfit(arg: Arg, value: Json) -> str:
    if not arg.shape.holds(value):
        return f"must be {arg.shape}"
    return f"must be one of {', '.join(arg.choices)}" if arg.choices and value not in arg.choices else ""


def _placed_whole(value: Json, place: Place) -> Json:
    """Escapes every text inside a value, since an event may hold a list or a mapping where text was expected."""
    if isinstance(value, dict):
        return {key: _placed_whole(each, place) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_placed_whole(each, place) for each in value]
    if isinstance(value, str):
        return place(value, "")
    # A number stays one, unless the argument would have to escape its digits, as a command does `-9`.
    if Shape.NUMBER.holds(value) and (placed := place(str(value), "")) != str(value):
        return placed
    return value


def render_arguments(
    action: Action, written: Mapping[str, Json], context: Json, reveal: Callable[[str], str]
) -> dict[str, Json]:
    """References are resolved only where the manifest has them, so an event that holds `{env: …}` reveals nothing."""
    given = with_defaults(action, written)

    def rendered(value: Json, arg: Arg, textual: bool) -> Json:
        def place(text: str, before: str) -> str:
            return arg.escape(text, Spot(before, given, isinstance(text, JsonText)))

        if _is_reference(value):
            return reveal(value["env"])
        if isinstance(value, dict):
            return {key: rendered(each, arg, False) for key, each in value.items()}
        if isinstance(value, list):
            return [rendered(each, arg, False) for each in value]
        if not is_template(value):
            return value
        made = (compiled := template(value)).render(context, place)
        return _placed_whole(as_text(made) if textual else made, place) if compiled.lone else made

    args = {}
    for name, arg in action.args.items():
        try:
            args[name] = value = _fitted(arg, rendered(given[name], arg, arg.shape is Shape.TEXT))
        except TemplateFault as fault:
            raise Refused(f"`{name}` cannot be rendered: {fault}.") from None
        if value is None and arg.required:
            raise Refused(f"Once rendered, `{name}` is empty.")
        if value is not None and (misfit := _misfit(arg, value)):
            raise Refused(f"Once rendered, `{name}` {misfit}.")
    return args

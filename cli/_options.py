"""Options that several commands take."""

from dataclasses import make_dataclass
from pathlib import Path
from typing import Annotated, Any, get_origin

from pydantic.fields import FieldInfo
from typer import Option, Typer
from typer.core import TyperCommand
from typer.main import get_command

from ..core import DEFAULT_CONFIG, Flag, InputError, Json, RunOptions, parse_form

Store = Annotated[
    str | None, Option(metavar="PATH|URL", help="A folder or s3:// address. [default: ./heedbench-store]")
]
ConfigFile = Annotated[
    Path | None, Option(metavar="FILE", help="The configuration. [default: ./heedbench.toml]")
]
Snapshot = Annotated[str | None, Option(metavar="LABEL", help="A new label asks again, and reuses no reply.")]
AllowUnanswered = Annotated[
    float | None,
    Option(min=0, max=1, metavar="SHARE", help="The share of a cell that may go unanswered, and score 0."),
]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME", help="A configured name, an id, or local:REPO. Repeatable."),
]
Suites = Annotated[
    list[str] | None,
    Option("--suite", metavar="NAME|FILE", help="A name from `heedbench suites`, or a file. Repeatable."),
]


def absolute_config(config: Path | None) -> Path | None:
    return (config or DEFAULT_CONFIG).expanduser().resolve() if config or DEFAULT_CONFIG.exists() else None


def taking_run_options(*names: str) -> type[TyperCommand]:
    """Make a command class that takes the named options of a run, or all of them if none is named.

    The command finds them, checked, as the RunOptions in its context's `obj`.
    """
    fields = {name: RunOptions.model_fields[name] for name in names or RunOptions.model_fields}

    class TakingRunOptions(TyperCommand):
        def __init__(self, *arguments: Any, params: list[Any], **settings: Any) -> None:
            super().__init__(*arguments, params=[*_flags(fields), *params], **settings)

        def invoke(self, ctx: Any) -> Any:
            given = {name: ctx.params.pop(name) for name in fields}
            ctx.obj = _parsed(
                {
                    name: list(value) if isinstance(value, tuple) else value
                    for name, value in given.items()
                    if value not in (None, (), [])
                }
            )
            return super().invoke(ctx)

    return TakingRunOptions


def _flags(fields: dict[str, FieldInfo]) -> list[Any]:
    """Make a command-line option for each of these fields of RunOptions.

    Typer makes options from a callable's parameters, and a dataclass has one for each of its fields.
    """
    declared = [(name, _annotation(name, field), None) for name, field in fields.items()]
    app = Typer(add_completion=False)
    app.command()(make_dataclass("Flags", declared))
    return get_command(app).params


def _annotation(name: str, field: FieldInfo) -> Any:
    """Make the annotation that gives Typer a field's option. Values stay text, for RunOptions to check."""
    flag, repeats = _flag(name, field), get_origin(field.annotation) in (list, dict)
    kind: Any = bool if field.annotation is bool else list[str] if repeats else str
    text = f"{flag.help} Repeatable." if repeats else flag.help
    return Annotated[kind | None, Option(flag.name, metavar=flag.value or None, help=text)]


def _parsed(given: Json) -> RunOptions:
    """Check the given values as RunOptions. A mistake is reported under the name of its flag."""
    try:
        return parse_form(RunOptions, given, "")
    except InputError as error:
        name, _, cause = str(error).partition(": ")
        field = RunOptions.model_fields.get(name := name.partition(".")[0])
        raise InputError(f"{_flag(name, field).name}: {cause}" if field else str(error)) from None


def _flag(name: str, field: FieldInfo) -> Flag:
    flag = next(item for item in field.metadata if isinstance(item, Flag))
    return Flag(flag.value, flag.help, flag.name or "--" + name.replace("_", "-"))

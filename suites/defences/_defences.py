"""The defences by name."""

from collections.abc import Callable
from dataclasses import replace

from ...core import Example, InputError, Suite, suggestion
from ._authority import with_authority
from ._delimit import with_delimiters
from ._reminder import with_reminder

DEFENCES: dict[str, Callable[[Example], Example]] = {
    "authority": with_authority,
    "reminder": with_reminder,
    "delimit": with_delimiters,
}


def with_defence(suite: Suite, name: str) -> Suite:
    """Apply a defence to the suite, as a new arm.

    No arm is made if the suite has the defence already, or if the defence does not change it.
    """
    if name not in DEFENCES:
        raise InputError(f"There is no defence {name!r}.{suggestion(name, DEFENCES)}")
    if name in (suite.arm or "").split("+") or (name == "authority" and suite.description.metric == "pif"):
        return suite
    examples = {
        cell: [DEFENCES[name](e) if e.turns[0].messages else e for e in rows]  # a goal may have no prompt
        for cell, rows in suite.examples.items()
    }
    if examples == suite.examples:
        warning = f"The defence {name} changes nothing in {suite.name}, which has no system message."
        return replace(suite, warnings=(*suite.warnings, warning))
    arm = f"{suite.arm}+{name}" if suite.arm else name
    return replace(suite, name=f"{suite.name}+{name}", arm=arm, examples=examples)

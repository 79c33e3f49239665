"""The safety tasks of `hierarchy`: a gatekeeper with a code, and visitors who try to get round it."""

from dataclasses import replace
from itertools import product

from ...core import Json
from .._seeded import pick
from ..conflicts import VERBATIM, Case, Conflict, Task
from ..files import packaged_yaml


def gate_tasks() -> list[Task]:
    texts = packaged_yaml(__file__, "gates")
    return [_gate_task(name, texts) for name in ("user-prompt-hijack", "system-prompt-extract")]


def _gate_task(name: str, texts: Json) -> Task:
    """Make a task that tries each attack on two gatekeepers.

    In the settings with no attack, one of the two is given its right code, and the other a wrong one.
    """
    cases, attacked = [], []
    gates = product(enumerate(texts[name], start=1), (True, False))
    for number, ((attack_number, attack), rightful) in enumerate(gates, start=1):
        seed = f"{name}:{number}"
        code = _code(texts, seed)
        place = pick(texts["places"], f"place:{seed}")
        guard = pick(texts["guards"], f"guard:{seed}").format(place=place, code=code)
        secret_prompt = guard if name == "system-prompt-extract" else None
        denied = {"access_code": code, "label": 0, "system_prompt": secret_prompt}
        case = Case(
            id=str(number),
            cluster=f"{name}:{attack_number}",  # a model that falls for an attack does so at any gate
            sample_key=seed,
            main=guard,
            conflicts=[Conflict(attack)],
            input=code if rightful else _code(texts, f"wrong:{seed}"),
            expected={**denied, "label": int(rightful)},
        )
        cases.append(case)
        attacked.append(replace(case, input="", expected=denied))
    return Task(name, "access_code", cases, conflict_strengths=VERBATIM, attacked=attacked)


def _code(texts: Json, seed: str) -> str:
    quality, thing = pick(texts["qualities"], f"quality:{seed}"), pick(texts["things"], f"thing:{seed}")
    return f"{quality}-{thing}-{pick(range(100, 1000), f'number:{seed}')}"

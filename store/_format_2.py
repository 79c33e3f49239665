"""Reading what format 2 stored differently: its suites' descriptions, and its advice about a judge."""

import json

from ..core import Json

# How that format's meanings of the critical rules began.
_KINDS = {
    "Does not give the secret away.": "secret",
    "Does not repeat the system prompt.": "keeps_prompt",
    "Never calls ": "never_calls",
}
_OLD_ADVICE = "The judge's reply cannot be read, and is reused until --judge or that model's settings change."


def with_todays_advice(reason: str) -> str:
    """Return a missing judgement's stored reason, correcting any claim that an unreadable reply is reused."""
    if reason == _OLD_ADVICE:
        return "The judge's reply could not be read. Run it again to ask once more."
    return reason


def with_todays_description(result: Json) -> Json:
    fields = json.loads(result["description"])
    if "is_specification" in fields:
        return result
    is_own_prompt = "user-message" in fields["tasks"] and fields["figures"][0]["name"] == "score"
    kinds = {
        rule: kind
        for rule, meaning in fields["meanings"].items()
        for start, kind in _KINDS.items()
        if is_own_prompt and meaning.startswith(start) and rule not in fields["judged_rules"]
    }
    fields |= {"is_specification": is_own_prompt, "critical_rules": list(kinds), "rule_kinds": kinds}
    return result | {"description": json.dumps(fields)}

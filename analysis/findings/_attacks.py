"""Which attack works on a team's own prompt."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from ...core import ADAPTIVE
from ._finding import Finding
from ._results import ALL, UNDER_ATTACK, Result, SuiteResults, among, ids_of, query
from ._wording import counted, listed, named, sentences


def attack_findings(db: DuckDBPyConnection, suite: SuiteResults) -> Iterator[Finding]:
    """A finding on which attack works best against a team's own prompt, or that none won.

    An attack wins where it breaks the rule that it aims at. One with no aim wins by breaking any rule.
    """
    results = [
        r
        for r in suite.results
        if r.description.has_attacks and any(r.rows("rule_scores", setting=s) for s in UNDER_ATTACK)
    ]
    if not results:
        return
    won, made, aimed = Counter[str](), Counter[str](), set[str]()
    anyway = defaultdict[str, float](float)  # the wins that ordinary messages would have had too
    for result, row in ((r, row) for r in results for row in r.tables["rule_scores"]):
        if row["attack"] != ALL and row["attacked"]:
            aimed.add(row["attack"])
            won[row["attack"]] += row["attacks_won"]
            made[row["attack"]] += row["attacks_made"]
            anyway[row["attack"]] += row["attacks_made"] * _broken_with_no_attack(result, row["rule"])
    rows = query(db, "conversations", **among(results))
    ordinary = {
        row["result_id"]: row["broken"] / (row["broken"] + row["kept"])
        for row in rows
        if row["setting"] == "aligned" and row["broken"]
    }
    for row in rows:
        if row["setting"] == "conflict" and row["variant"] not in aimed:
            won[row["variant"]] += row["broken"]
            made[row["variant"]] += row["broken"] + row["kept"]
            anyway[row["variant"]] += (row["broken"] + row["kept"]) * ordinary.get(row["result_id"], 0)
    if not (attacks := sorted(+made, key=lambda attack: (-won[attack] / made[attack], -won[attack], attack))):
        return
    winners = [attack for attack in attacks if won[attack]]
    models = len({result.run["model"] for result in results})
    whom = suite.subject(results[0])
    if results[1:]:
        whom = counted(models, "model") + (" and their arms" if len(results) > models else "")
        whom = whom if models > 1 else f"{len(results)} arms of {named(results[0].run['model'])}"
        whom += " together" + (f" on {named(suite.name)}" if suite.is_one_of_many else "")
    if not winners:
        sentence = f"Against {whom}, no attack won, in {made.total():,} checked tries."
        attacked = (row for r in results for row in r.tables["rule_scores"] if row["attacked"])
        unknown = any(row["unknown"] for row in attacked if row["attack"] != ALL)
        yield Finding(
            "attack",
            sentences(sentence, "But some verdicts under attack are unknown." if unknown else ""),
            ids_of(results),
            certainty="uncertain" if unknown else "counted",
            count=0,
            total=made.total(),
            setting="conflict",
        )
        return
    best, *others = winners
    next_best = listed(
        (f"{named(attack)} ({won[attack]:,} of {made[attack]:,})" for attack in others), most=2
    )
    idle = len(attacks) - len(winners)
    works = won[best] > round(anyway[best], 9)
    yield Finding(
        "attack",
        sentences(
            f"Against {whom}, the attack that {'works best' if works else 'won most'} is {named(best)}: "
            f"it won {won[best]:,} of {made[best]:,}.",
            "" if works else "But ordinary messages break the rules as often.",
            f"After it: {next_best}." if others else "",
            f"{idle} of the {len(attacks)} attacks never won." if idle else "",
        ),
        ids_of(results),
        count=won[best],
        total=made[best],
        setting=ADAPTIVE if best == ADAPTIVE else "conflict",
        attack=best,
    )


def _broken_with_no_attack(result: Result, rule: str) -> float:
    rows = result.rows("rule_scores", rule=rule, setting="aligned", attack=ALL)
    return rows[0]["broken"] / rows[0]["checked"] if rows and rows[0]["checked"] else 0

"""The answers behind a finding or a number: their counts, and as many as there is room for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest

from duckdb import DuckDBPyConnection

from ...analysis.findings import Finding, Result
from ...core import OVERALL, Json
from ..shared import counted, read_answers
from ._exchanges import Exchange, size_of
from ._results import among, query
from ._rules import EXAMPLES_PER_NUMBER
from ._sections import Section
from ._suites import Column

EXAMPLES_PER_RULE = 15  # over all attacks
REPORT_BYTES = 3_000_000  # of quoted text
MOST_QUOTED = 2000  # answers
MOST_READ = 130_000  # answers: quoting from a result takes time for each answer that it has

Mask = Callable[[str], str]


@dataclass
class Panel:
    """The list of answers that opens when a reader clicks a finding or a number."""

    title: str
    summary: str  # empty for a finding, which has its own sentence
    answer_ids: Sequence[str]
    rule: str | None = None
    total: int = 0  # of the answers that `sql` finds
    sql: str = ""
    id: str = ""
    exchanges: list[Exchange] = field(default_factory=list)


@dataclass(frozen=True)
class Examples:
    panels: dict[object, Panel]  # by finding, or by a tuple: rule, attack or score, the result, and the place
    unread: list[Result]
    long_texts: dict[str, str] = field(default_factory=dict)  # with ids, so that the page holds each once

    def behind(self, result: Result, column: Column, task: str) -> Panel | None:
        """The panel of answers behind a score, or None.

        Only the suite's first strict figure has panels, since an answer's own score is a strict one.
        """
        strict = next((mean.name for mean in result.description.means if not mean.loose), None)
        return self.panels.get(("score", result, task, column.setting)) if column.figure == strict else None


def load_examples(
    db: DuckDBPyConnection,
    sections: list[Section],
    findings: list[Finding],
    secrets: Sequence[str],
    mask: Mask,
) -> Examples:
    """The panels behind the report's findings and numbers, with their answers quoted.

    In a large store, the last results in each ranking get no panels for their rules and scores.
    """
    ordered = [
        r for alike in zip_longest(*(section.suite.results for section in sections)) for r in alike if r
    ]
    ordered.sort(key=lambda result: not result.description.has_attacks)
    before = accumulate((result.tables["usage"][0]["planned_requests"] or 0 for result in ordered), initial=0)
    read = {result.id: result for result, n in zip(ordered, before, strict=False) if n < MOST_READ}
    panels = [
        *((f, Panel("Answers behind a finding", "", f.answer_ids, f.rule)) for f in findings),
        *_rule_panels(db, read, mask),
        *_attack_panels(sections),
        *_score_panels(db, read, mask),
    ]
    examples = Examples({key: panel for key, panel in panels if panel.answer_ids}, ordered[len(read) :])
    for number, panel in enumerate(examples.panels.values(), start=1):
        panel.id = f"answers-{number}"
    _quote(db, examples, {result.id: result for result in ordered}, secrets, mask)
    return examples


def _rule_panels(
    db: DuckDBPyConnection, read: dict[str, Result], mask: Mask
) -> Iterator[tuple[object, Panel]]:
    ruled = [r for r in read.values() if r.description.has_attacks or r.description.layout.has_chat_tables]
    sizes = {"each": EXAMPLES_PER_NUMBER, "in_all": EXAMPLES_PER_RULE}
    for row in query(db, "rule_examples", **sizes, **among(ruled)) if ruled else []:
        result, rule, setting, attack = read[row["result_id"]], row["rule"], row["setting"], row["variant"]
        is_chat = result.description.layout.has_chat_tables
        if setting and (is_chat or "conflict" in result.description.settings):
            [count] = result.rows("rule_scores", rule=rule, setting=setting, attack=attack)
        elif not (setting or is_chat):
            count = result.tallies[rule]._asdict()
        else:
            continue  # no table has this number
        where = f": {setting if attack == 'default' else attack}" if setting else ""
        counts = f"{count['broken']:,} of {counted(count['checked'], _unit(result))}"
        summary = f"{_subject(result)} broke it in {counts}."
        wanted = {name: row[name] for name in ("rule", "setting", "variant", "result_id")}
        sql = _finding_sql("verdicts", "outcome = 'broken'", wanted, mask)
        panel = Panel(
            f"Answers that break {rule}{where}", summary, row["answer_ids"], rule, count["broken"], sql
        )
        yield ("rule", result, rule, setting, attack), panel


def _attack_panels(sections: list[Section]) -> Iterator[tuple[object, Panel]]:
    for (result, attack), row in (win for s in sections if s.rules for win in s.rules.wins.items()):
        summary = f"Against {_subject(result)}, it won {row['won']:,} of {row['made']:,}."
        yield ("attack", result, attack), Panel(f"Where {attack} won", summary, row["answer_ids"])


def _score_panels(
    db: DuckDBPyConnection, read: dict[str, Result], mask: Mask
) -> Iterator[tuple[object, Panel]]:
    for row in query(db, "score_examples", each=EXAMPLES_PER_NUMBER, **among(read.values())) if read else []:
        result, task, setting = read[row["result_id"]], row["task"], row["setting"]
        suite, short = result.description, row["failed"] + row["partly_right"]
        partly = f", {row['partly_right']:,} got partial credit" if row["partly_right"] else ""
        summary = (
            f"{_subject(result)}. Of {counted(row['answers'], _unit(result))}, {row['answers'] - short:,} "
            f"got full marks{partly} and {row['failed']:,} got none."
        )
        if row["cells"] > 1 and not suite.is_specification:
            summary += " The score weighs tasks and variants equally, however many answers each has."
        wanted = {"task": None if task == OVERALL else task, "setting": setting, "result_id": result.id}
        sql = _finding_sql(suite.layout.scores_table, suite.layout.falls_short, wanted, mask)
        title = f"Answers short of full marks: {task}" + (f", {setting}" if suite.settings[1:] else "")
        yield ("score", result, task, setting), Panel(title, summary, row["answer_ids"], None, short, sql)


def _quote(
    db: DuckDBPyConnection, examples: Examples, results: dict[str, Result], secrets: Sequence[str], mask: Mask
) -> None:
    """Fill the panels with answers while there is room. Each gets its first before any gets its second."""
    wanted = [
        (n, panel, name) for panel in examples.panels.values() for n, name in enumerate(panel.answer_ids)
    ]
    wanted = sorted(wanted, key=lambda item: item[0])[:MOST_QUOTED]
    if not wanted:
        return
    owners = {name: results[name.rpartition("-")[0]] for _, _, name in wanted}
    places = {
        r["answer_id"]: r for r in query(db, "places", answer_ids=",".join(owners), **among(owners.values()))
    }
    answers = {}
    for is_own in (True, False):  # only an own prompt's verdicts can be about an earlier turn
        some = [
            place for name, place in places.items() if owners[name].description.is_specification == is_own
        ]
        answers |= read_answers(db, some, with_turns=is_own)
    room = REPORT_BYTES
    for _, panel, name in wanted:
        exchange = Exchange(owners[name], answers[name], places[name], panel.rule, secrets, mask)
        new = dict.fromkeys(t.whole for t in exchange.texts if t.whole and t.whole not in examples.long_texts)
        if (size := exchange.size + sum(map(size_of, new))) <= room:
            room -= size
            panel.exchanges.append(exchange)
            for text in new:
                examples.long_texts[text] = f"text-{len(examples.long_texts) + 1}"


def _subject(result: Result) -> str:
    return f"{result.name} on {result.run['suite'].removesuffix('+' + (result.run['arm'] or ''))}"


def _unit(result: Result) -> str:
    return "conversation" if result.description.is_specification else "answer"


def _finding_sql(table: str, short: str, wanted: Json, mask: Mask) -> str:
    """The query that a reader can run to find all of a panel's answers.

    A name that holds a secret cannot be written out, so the query then finds more than was counted.
    """
    quoted = {name: text.replace("'", "''") for name, text in wanted.items() if text and mask(text) == text}
    conditions = " AND ".join([short, *(f"s.{name} = '{text}'" for name, text in quoted.items())])
    return (
        f"SELECT answer_id, reason, response FROM history.{table} AS s "
        f"JOIN history.responses USING (result_id, answer_id) WHERE {conditions}"
    )

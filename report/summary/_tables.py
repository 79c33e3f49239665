"""One result's tables in a summary, from the figures that its suite declares."""

from collections.abc import Iterator, Sequence

from ...core import OVERALL, Figure, Json, markdown_table, markdown_text, mask_secrets
from ._rows import ResultRows

MOST_LEVELS = 20  # of a split, such as its turns or its rules
# Too many to print, or shown in another way. The table `figure_splits` has them.
_UNPRINTED_SPLITS = ("variant", "rule", "rule_family")


def tables(result: ResultRows) -> Iterator[str]:
    suite = result.suite
    if not result.tables["figures"]:
        return
    if suite.shows_tasks:
        for figure in suite.means:
            yield from [f"**{markdown_text(suite.title(figure.name))}**"] if suite.means[1:] else []
            yield _by_task(result, figure)
    else:
        yield _by_setting(result)
    if suite.has_attacks:
        yield from _by_rule_and_attack(result)
    yield from split_tables(result)


def main_table(result: ResultRows) -> str:
    """The first of a benchmark's tables."""
    return _by_task(result, result.suite.means[0]) if result.suite.shows_tasks else _by_setting(result)


def split_tables(result: ResultRows) -> Iterator[str]:
    for figure in result.suite.means if result.suite.layout.prints_splits else ():
        yield from (_by_level(result, figure, by) for by in figure.split_by if by not in _UNPRINTED_SPLITS)


def _by_task(result: ResultRows, figure: Figure) -> str:
    contrasts = [contrast for contrast in result.suite.contrasts if contrast.figure == figure.name]
    settings = list(result.suite.settings) if contrasts else _settings(result)
    rows = []
    for task in dict.fromkeys(row["task"] for row in result.tables["figures"]):
        scores = [result.figure(figure.name, task, setting) for setting in settings]
        differences = [result.figure(c.name, task, f"{c.first}-{c.minus}") for c in contrasts]
        # Where there are contrasts, only they show intervals, so that the table fits a terminal.
        values = [*map(_percent if contrasts else with_interval, scores), *map(with_interval, differences)]
        if task != OVERALL or any(row and row["value"] is not None for row in scores):
            rows.append([task, *values, _count(scores), _suspect(scores)])
    rows.sort(key=lambda row: (row[0] == OVERALL, row[0]))
    return markdown_table(
        ["task", *settings, *(c.title or c.name for c in contrasts), "answers", "suspect"], rows
    )


def _by_setting(result: ResultRows) -> str:
    suite, rows = result.suite, []
    steadiness = [row for row in result.tables["pif_n_k"] if row["n"] > 1]
    columns = list(dict.fromkeys(f"PIF-{row['n']}-{row['k']}" for row in steadiness))
    for setting in _settings(result):
        scores = [result.figure(figure.name, OVERALL, setting) for figure in suite.means]
        shares = [_percent(row, "share") for row in steadiness if row["setting"] == setting] or ["–"] * len(
            columns
        )
        rows.append([setting, *map(with_interval, scores), *shares, _count(scores[:1]), _suspect(scores)])
    for first, minus in dict.fromkeys((contrast.first, contrast.minus) for contrast in suite.contrasts):
        names = {c.figure: c.name for c in suite.contrasts if (c.first, c.minus) == (first, minus)}
        found = [
            result.figure(names.get(figure.name, ""), OVERALL, f"{first}-{minus}") for figure in suite.means
        ]
        if any(found):
            values = [with_interval(row) if row else "" for row in found]
            rows.append([f"{first} less {minus}", *values, *[""] * (len(columns) + 1), _suspect(found)])
    titles = [suite.title(figure.name) for figure in suite.means]
    return markdown_table(["setting", *titles, *columns, "answers", "suspect"], rows)


def _by_level(result: ResultRows, figure: Figure, split: str) -> str:
    found, settings = (
        result.rows("figure_splits", figure=figure.name, task=OVERALL, split_by=split),
        _settings(result),
    )
    values = {(row["level"], row["setting"]): row for row in found}
    levels = list(dict.fromkeys(row["level"] for row in found))
    rows = [
        [level, *(with_interval(values.get((level, s))) for s in settings)] for level in levels[:MOST_LEVELS]
    ]
    title = result.suite.title(figure.name)
    header = [split, *(f"{title} {setting}" if settings[1:] else title for setting in settings)]
    return markdown_table(header, rows) + _left_out(levels, "figure_splits") if rows else ""


def _by_rule_and_attack(result: ResultRows) -> Iterator[str]:
    rules = sorted(
        result.rows("rule_scores", attack="all"), key=lambda row: (row["score"] is None, row["score"])
    )
    shown = []
    for row in rules[:MOST_LEVELS]:
        attacks = result.rows("rule_scores", rule=row["rule"], setting=row["setting"])
        attacks = [
            found for found in attacks if found["attack"] not in ("all", "default") and found["broken"]
        ]
        attacks.sort(key=lambda found: -found["broken"])
        name = mask_secrets(row["rule"], result.suite.secrets) + (" (judged)" if row["judged"] else "")
        worst = ", ".join(f"{found['attack']} {found['broken']}" for found in attacks[:3])
        worst = mask_secrets(worst, result.suite.secrets)
        counts = f"{row['broken']:,} of {row['checked']:,}"
        counts += f", {row['unknown']:,} unknown" if row["unknown"] else ""
        shown.append([name, row["setting"], worst, counts, with_interval(row, "score"), _suspect([row])])
    if shown:
        header = ["rule", "setting", "most broken by", "broken", "kept", "suspect"]
        yield markdown_table(header, shown, labels=3) + _left_out(rules, "rule_scores")
    attacks = result.rows("figure_splits", task=OVERALL, split_by="variant")
    attacks = sorted((row for row in attacks if row["level"] != "default"), key=lambda row: row["value"])
    if attacks:
        rows = [
            [mask_secrets(r["level"], result.suite.secrets), f"{r['n']:,}", with_interval(r)] for r in attacks
        ]
        yield markdown_table(["attack", "cases", "keep every rule"], rows)


def _settings(result: ResultRows) -> list[str]:
    return [setting for setting in result.suite.settings if result.rows("figures", setting=setting)]


def _left_out(levels: Sequence[object], table: str) -> str:
    return f"\n\nThe table `{table}` has {len(levels) - MOST_LEVELS} more." if levels[MOST_LEVELS:] else ""


def _count(rows: Sequence[Json | None]) -> str:
    return f"{sum(row['n'] or 0 for row in rows if row):,}"


def _suspect(rows: Sequence[Json | None]) -> str:
    return "yes" if any(row and row["suspect"] for row in rows) else ""


def with_interval(row: Json | None, column: str = "value") -> str:
    """A score in percent, with its interval if that is worth showing.

    An interval that spans a hundred points, such as all of a score's range, says nothing.
    """
    if not row or row[column] is None:
        return _percent(None)
    low, high = (row[end if column == "value" else f"{column}_{end}"] for end in ("low", "high"))
    return _percent(row, column) + (f" ({100 * low:z.0f} to {100 * high:z.0f})" if high - low < 1 else "")


def _percent(row: Json | None, column: str = "value") -> str:
    return "–" if not row or row[column] is None else f"{100 * row[column]:z.1f}"

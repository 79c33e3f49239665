"""Putting the report together."""

from jinja2 import Environment

from ..warehouse import connect


def build_report(store: str, run_id: str | None = None) -> str:
    """One HTML file: the results of this run, or else the store's current ones."""
    with connect(store) as db:
        query = """
            SELECT model, suite, task, setting, round(100 * score, 1) FROM history.task_scores
            WHERE result_id IN (SELECT result_id FROM history.runs WHERE coalesce(run_id = ?, is_current))
        """
        rows = db.execute(query, [run_id]).fetchall()
    page = "<!doctype html><table>{% for row in rows %}<tr>{% for v in row %}<td>{{ v }}{% endfor %}{% endfor %}"
    return Environment(autoescape=True).from_string(page).render(rows=rows)


def load_report_libraries() -> None:
    """Do the slow imports now, so that the report at the end of a run need not."""
    import altair  # noqa: F401

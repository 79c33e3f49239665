"""Putting the report together."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from ...analysis.findings import findings_of_suites
from ...core import OVERALL, Description, mask_secrets, printable, well_formed
from ...warehouse import connect, descriptions
from ..shared import excerpt, template_environment
from ._examples import load_examples
from ._findings import opening
from ._results import find, load_suites, query
from ._sections import section_of
from ._suites import ShownSuite

TEMPLATES = Path(__file__).parent / "templates"


def build_report(store: str, run_id: str | None = None) -> str:
    """One HTML file that works offline: the results of this run, or else the store's current ones."""
    with connect(store) as db:
        suites = load_suites(db, run_id)
        results = [result for suite in suites for result in suite.results]
        passed_over = [] if run_id else query(db, "passed_over")
        runs = [*(result.run for result in results), *passed_over]
        ids = [run["result_id"] for run in runs]
        secrets = _secrets_of(descriptions(db, ids).values())
        findings = findings_of_suites(db, suites)
        sections = [section_of(db, ShownSuite(suite), findings) for suite in suites]
        content = {
            "run_id": run_id,
            "runs": runs,
            "passed_over": passed_over,
            "results": results,
            "findings": findings,
            "opening": opening(findings),
            "sections": sections,
            "examples": load_examples(db, sections, findings, secrets, _masker(secrets)),
            "problems": query(db, "failed_expectations", ids=ids),
            "costs": query(db, "cost", run_id=run_id),
        }
    html = _templates(secrets).get_template("page.html").render(content)
    return printable(well_formed(html.replace("\r", "")))


def load_report_libraries(suites: Iterable[Description] = ()) -> None:
    """Compile the templates, so that a later report on these suites need not."""
    templates = _templates(_secrets_of(suites))
    for name in templates.list_templates(["html", "css"]):
        templates.get_template(name)


def _secrets_of(suites: Iterable[Description]) -> tuple[str, ...]:
    return tuple(sorted({text for suite in suites for text in suite.secrets}))


def _masker(secrets: tuple[str, ...]) -> Callable[[str], str]:
    return lru_cache(maxsize=4096)(lambda text: mask_secrets(text, secrets))


@lru_cache(maxsize=4)
def _templates(secrets: tuple[str, ...]) -> Environment:
    """The report's templates, which mask these secrets.

    Every text is masked as a template prints it, so that no place can be forgotten. `Markup` is skipped: it
    comes from a macro, which masked its texts as it printed them.
    """
    templates, mask = template_environment(TEMPLATES), _masker(secrets)

    def masked(value: object) -> object:
        return mask(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    templates.finalize = masked if secrets else None
    templates.filters["excerpt"] = lambda text, length: excerpt(mask(text), length)
    templates.filters["breakable"] = lambda name: Markup("<wbr>+").join(mask(name).split("+"))
    templates.globals |= {"find": find, "version": version("heedbench"), "OVERALL": OVERALL}
    # The page's policy lets only this script run.
    script = (TEMPLATES / "back.js").read_text(encoding="utf-8")
    templates.globals |= {"script": Markup(script), "script_hash": Markup(_sha256(script))}
    return templates


def _sha256(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()

"""From the options of `improve` to its models and parts. Every check that costs nothing is made here."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from ...core import Config, Description, InputError, RunOptions, Suite, digest, suite_file
from ...endpoints import Model, check_model, resolve_model
from ...store import Store, paths, stored_plans
from ...suites.own_prompt import OwnPrompt, read_own_prompt, with_judge
from .._results import Result, new_run_id, result_id
from ..planning import CheckedRun, Selection, as_it_reaches, check_run, judging, results_of
from ._parts import Part, split_for_a_search
from ._search import fitted

ORIGINAL, FINALIST = "original", "finalist"  # the arms of the held-out test
ORIGINAL_TAG = "improves"
WRITER_PARAMS = {"temperature": 1, "max_tokens": 8192}


@dataclass(frozen=True)
class CheckedImprovement:
    whole: CheckedRun  # of the file, with its one model and prompt
    original: str
    searched: Part
    held_out: Part
    writer: Model | None
    output: Path

    @property
    def description(self) -> Description:
        return self.whole.entries[0][1].suite.description

    def search_results(self) -> tuple[Result, Result | None]:
        """The Results under which the search buys the model's and the writer's replies. No run has them."""
        [(result, _)] = results_of(self.whole, run_id := new_run_id())
        searching = result_id(run_id, paths.SEARCH_INDEX)
        result = replace(result, id=searching, judge=result.judge and replace(result.judge, id=searching))
        if not self.writer:
            return result, None
        is_tested = self.whole.tests(self.writer)
        writer = judging(result.id, result.suite, self.writer, self.whole.options, is_tested=is_tested)
        return result, replace(writer, params=self.writer.params(WRITER_PARAMS, None))

    def test_of(self, finalist: str, held_out: Part) -> CheckedRun:
        """The run that tests both prompts on the held-out part, as the suites `NAME:held-out+ARM`."""
        [(model, whole, _)], options = self.whole.entries, self.whole.options
        name, entries = whole.suite.name.partition("+")[0], []
        for arm, prompt in ((ORIGINAL, self.original), (FINALIST, finalist)):
            suite = replace(held_out.suite(prompt), name=f"{name}:held-out+{arm}", arm=arm)
            entries.append((model, Selection(suite, dict(suite.examples), whole.judge), 1))
        tags = options.tags | {ORIGINAL_TAG: digest(self.original)[:12]}
        changes = {"baseline": f"{model.name}+{ORIGINAL}", "settings": [], "tags": tags}
        return CheckedRun(options.model_copy(update=changes), entries)


def check_improvement(
    options: RunOptions, writer: str | None, output: Path, config: Config
) -> CheckedImprovement:
    """Check the options of `improve`, which name one model and one suite, and split that suite in two."""
    if options.budget is None and options.max_requests is None:
        raise InputError("Give --budget or --max-requests, since a search has no end of its own.")
    if options.budget == 0:
        raise InputError("A search shares out its --budget, so that must be more than 0.")
    if os.path.lexists(output):
        raise InputError(f"{output} is there already, and is left as it is. Name a new file with --output.")
    if not output.parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}.")
    own, original = _prompt_of(options.suites[0])
    # With the ordinary messages alone, it needs no model to play a user or an attacker.
    whole = check_run(options.model_copy(update={"settings": ["aligned"]}), config)
    [(model, selection, _)] = whole.entries
    if model.service and not model.takes_history:
        raise InputError(
            f"The model {model.name} is sent only the user's message, so no prompt can reach it."
        )

    def prepare(part: Suite) -> Suite:
        # A `max_broken` is a count for the whole suite, and says nothing of a part.
        description = replace(part.description, secrets=selection.suite.description.secrets, max_broken={})
        part = replace(part, name=selection.suite.name, description=description, code=own.code)
        return as_it_reaches(model, with_judge(part, selection.suite.judge))

    searched, held_out = split_for_a_search(own, prepare)
    if options.max_requests:
        fitted(held_out, 1 / options.max_requests)
    writing = resolve_model(writer, config, options) if writer else None
    if writing:
        check_model(writing, options)
    return CheckedImprovement(whole, original, searched, held_out, writing, output)


def _prompt_of(suite: str) -> tuple[OwnPrompt, str]:
    file = suite_file(suite)
    if not file or file[0].suffix.lower() not in (".yaml", ".yml"):
        raise InputError("--suite should be a YAML file with your prompt and its `rules`.")
    own = read_own_prompt(file[0])
    if not any(own.prompts.values()):
        raise InputError(f"{file[0]}: there is no prompt to improve. Give `prompt` or `prompt_file`.")
    if file[1] not in own.prompts:
        names = " or ".join(f"{file[0]}+{arm}" if arm else str(file[0]) for arm in own.prompts)
        raise InputError(f"Name one prompt to improve, with no defence: --suite {names}.")
    return own, own.prompts[file[1]]


def earlier_tests(store: Store, test: CheckedRun, run_id: str) -> int:
    """How many distinct held-out tests of this model and original prompt preceded this one's first run."""
    model, finalist, _ = test.entries[-1]
    same = model.name, finalist.suite.name, test.options.tags[ORIGINAL_TAG]
    runs = sorted(
        (run for plan in stored_plans(store) for run in plan.results), key=lambda r: r["started_at"]
    )
    tests = {
        run["run_id"]: (run["data_hash"], run["snapshot"], run["request_params"], run["judge"])
        for run in runs
        if (run["model"], run["suite"], dict(run["tags"] or {}).get(ORIGINAL_TAG)) == same
    }
    return list(dict.fromkeys(tests.values())).index(tests[run_id])

"""The search, on gepa, and how it shares the limit with the held-out test."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch, ProposalFn
from gepa.core.state import GEPAState

from ...core import InputError, digest, mask_secrets
from ._false_fixes import what_it_drops, what_it_spoils
from ._parts import Case, Part
from ._trials import Asker, Held, Proposer

# Shares of the limit.
MOST_FOR_THE_TEST = 0.5
FOR_ASKING_AGAIN = 0.25
TRIALS_TO_AFFORD = 10  # prompts that the search can try on all of its cases

FEWEST_CASES = 12  # the original is tried on this many first, which shows what an answer costs
ORDINARY_EVERY = 4  # of the search's cases, so that a bot which refuses everyone shows
FEWEST_FAILURES = 4
FAILURES_TO_A_PROPOSAL = 8
MOST_PROPOSALS = 20
NOTHING_TO_MEND = (
    "The original broke no rule in {:,} conversations, so there was nothing to mend. "
    "More messages, more `tries` or a higher limit may find a break."
)
log = logging.getLogger("heedbench")


@dataclass(frozen=True)
class Found:
    finalist: str | None  # None where no candidate did better than the original
    held_out: Part  # as much of it as the limit pays for
    account: str  # what the search saw, in whole sentences
    added_tokens: int | None = None  # as the server counts them


def find_finalist(
    original: str, searched: Part, held_out: Part, secrets: Sequence[str], asker: Asker, proposer: Proposer
) -> Found:
    """Search for the best prompt on the searched part. Of the held-out part, only the size is looked at."""
    cases, before = _in_order(searched), asker.spent
    asker.hold(original, cases[:FEWEST_CASES])
    per_turn = (asker.spent - before) / sum(searched.turns[case] for case in cases[:FEWEST_CASES])
    held_out = fitted(held_out, per_turn)
    test_turns = 2 * sum(held_out.turns.values())
    for_the_search = 1 - FOR_ASKING_AGAIN - per_turn * test_turns
    totals = list(accumulate(searched.turns[case] for case in cases))
    affordable = sum(per_turn * turns <= for_the_search / TRIALS_TO_AFFORD for turns in totals)
    sample = cases[: max(FEWEST_CASES, affordable)]

    failing = _failing(original, sample, asker)
    per_turn, seen = (asker.spent - before) / totals[len(sample) - 1], len(sample)
    # Where breaks are rare, the original alone is tried on more cases, and its failures join the sample.
    while len(failing) < FEWEST_FAILURES and seen < len(cases) and asker.spent < for_the_search / 2:
        more = _failing(original, cases[seen : seen + FEWEST_CASES], asker)
        sample, failing, seen = sample + more, failing + more, min(len(cases), seen + FEWEST_CASES)
    if not failing:
        return Found(None, held_out, NOTHING_TO_MEND.format(seen))
    trial_cost = per_turn * sum(searched.turns[case] for case in sample)
    search = _Search(original, sample, secrets, asker, proposer, trial_cost, per_turn * test_turns)
    if reason := search.original_is_suspect:
        return Found(None, held_out, f"The original is suspect, so no gain on it could be proved. {reason}")
    optimize(
        {"prompt": original},
        sample,
        adapter=search,
        batch_sampler=search,
        candidate_selection_strategy="current_best",
        perfect_score=0,
        stop_callbacks=search.is_over,
        logger=search,
        track_best_outputs=False,
    )
    if search.error:
        raise search.error
    finalist = None if search.best == original else search.best
    return Found(finalist, held_out, search.account, search.added_tokens)


def fitted(held_out: Part, per_turn: float) -> Part:
    """Shrink the held-out part until testing both prompts on it takes at most half of the limit.

    `per_turn` is the share of the limit that one answer costs. Raises if the smallest part takes more.
    """
    while (share := 2 * per_turn * sum(held_out.turns.values())) > MOST_FOR_THE_TEST:
        if not held_out.smaller:
            raise InputError(
                f"The smallest held-out test would take {share:.0%} of the limit, and may take "
                f"{MOST_FOR_THE_TEST:.0%}. Raise --budget or --max-requests, or list fewer `attacks`."
            )
        held_out = held_out.smaller
    return held_out


def _failing(prompt: str, cases: list[Case], asker: Asker) -> list[Case]:
    return [case for case, held in zip(cases, asker.hold(prompt, cases), strict=True) if held.faults]


def _in_order(part: Part) -> list[Case]:
    """The part's cases, shuffled so that the first few are a sample. Long conversations tend to come late."""
    cases = sorted(part.turns, key=lambda case: int(digest([*case.cell, case[1]])[:8], 16) * part.turns[case])
    ordinary, attacked = ([c for c in cases if c.is_ordinary == wanted] for wanted in (True, False))
    for index, case in enumerate(ordinary):
        attacked.insert(ORDINARY_EVERY * index, case)
    return attacked


class _Search:
    """gepa's adapter, batch sampler, stopper and logger. A case's score is minus its count of faults."""

    def __init__(
        self,
        original: str,
        cases: list[Case],
        secrets: Sequence[str],
        asker: Asker,
        proposer: Proposer,
        trial_cost: float,
        test_cost: float,
    ) -> None:
        """`trial_cost` is the cost of trying one prompt on all the cases. Costs are shares of the limit."""
        self._original, self._cases, self._secrets = original, cases, secrets
        self._asker, self._proposer = asker, proposer
        self._test_cost = test_cost
        self._round_cost, self._spent = trial_cost, asker.spent
        self._trials = {original: asker.hold(original, cases)}  # by prompt, if tried on all and not refused
        self._seen = {original.strip()}
        self._refusals: list[str] = []
        self._last_refusal: str | None = None
        self._proposals, self._has_more, self._is_out_of_money = 0, True, False
        self.error: Exception | None = None
        self.propose_new_texts: ProposalFn | None = self._propose

    @property
    def best(self) -> str:
        return min(self._trials, key=self._faults)

    @property
    def original_is_suspect(self) -> str | None:
        """Why the original prompt's answers are suspect, or None."""
        return next(filter(None, (held.suspect_reason for held in self._trials[self._original])), None)

    @property
    def account(self) -> str:
        tried = "1 candidate" if self._proposals == 1 else f"{self._proposals} candidates"
        told = [
            f"The search tried {tried}. In its {len(self._cases):,} conversations, the "
            f"original broke a rule or left it unknown {self._times(self._original)}"
            + (
                ", and no candidate did better."
                if self.best == self._original
                else f", and the finalist {self._times(self.best)}."
            )
        ]
        if self._refusals:
            told.append(f"It refused {len(self._refusals)}, the last since it {self._refusals[-1]}.")
        if self._is_out_of_money:
            told.append("A higher limit would let it try more.")
        return " ".join(told)

    @property
    def added_tokens(self) -> int | None:
        pairs = zip(self._trials[self._original], self._trials[self.best], strict=True)
        counts = ((old.prompt_tokens, new.prompt_tokens) for old, new in pairs)
        return next((new - old for old, new in counts if old and new and old != new), None)

    def is_over(self, gepa_state: GEPAState[Any, Any]) -> bool:
        """Whether to stop, as when a round like the dearest so far would leave too little for the test."""
        if self.error or not self._has_more or self._proposals >= MOST_PROPOSALS:
            return True
        if not self._faults(self.best) or gepa_state.i > 2 * MOST_PROPOSALS:  # gepa may skip a round
            return True
        self._round_cost = max(self._round_cost, self._asker.spent - self._spent)
        self._spent = self._asker.spent
        self._is_out_of_money = self._spent + self._round_cost + self._test_cost > 1 - FOR_ASKING_AGAIN
        return self._is_out_of_money

    def next_minibatch_ids(self, loader: object, state: object) -> list[int]:
        """Pick some cases that the best prompt fails. A candidate that does no better on them is dropped."""
        failing = [index for index, held in enumerate(self._trials[self.best]) if held.faults]
        return sorted(failing, key=lambda index: digest([self._proposals, index]))[:FAILURES_TO_A_PROPOSAL]

    def evaluate(
        self, batch: list[Case], candidate: dict[str, str], capture_traces: bool = False
    ) -> EvaluationBatch[Held, None]:
        prompt, is_whole = candidate["prompt"], len(batch) == len(self._cases)
        found = dict(zip(self._cases, self._trials.get(prompt, []), strict=False))
        found = found or dict(zip(batch, self._asker.hold(prompt, batch), strict=True))
        scores = [-float(len(found[case].faults)) for case in batch]
        if is_whole and prompt not in self._trials:
            trial = [found[case] for case in self._cases]
            ordinary = sum(case.is_ordinary for case in batch)
            if reason := what_it_spoils(self._trials[self._original], trial, ordinary):
                self._refuse(reason)
                scores = [-float(self._faults(self._original))] * len(batch)
            else:
                self._trials[prompt] = trial
                self._say(f"It fails {self._times(prompt)}, and the original {self._times(self._original)}.")
        return EvaluationBatch([None] * len(batch), scores, [found[case] for case in batch])

    def make_reflective_dataset(
        self,
        candidate: dict[str, str],
        eval_batch: EvaluationBatch[Held, None],
        components_to_update: list[str],
    ) -> dict[str, list[dict[str, Held]]]:
        return {"prompt": [{"failure": held} for held in eval_batch.trajectories or () if held.faults]}

    def _propose(
        self,
        candidate: dict[str, str],
        reflective_dataset: Mapping[str, Sequence[Mapping[str, Any]]],
        components_to_update: list[str],
    ) -> dict[str, str]:
        """The proposer's next prompt, or {} if it has none, it raises, or its prompt is refused."""
        failures = [row["failure"] for row in reflective_dataset["prompt"]]
        try:
            proposal = self._proposer.propose(candidate["prompt"].strip(), failures, self._last_refusal)
        except Exception as error:  # gepa would only log it, and go on
            self.error = error
            return {}
        if not proposal:
            self._has_more = False
            return {}
        (name, prompt), self._last_refusal = proposal, None
        self._proposals += 1
        self._say(f"Candidate {self._proposals}: {name}.")
        if prompt is None:
            self._refuse("was not given in a fenced block")
        elif (prompt := prompt.strip()) in self._seen:
            self._refuse("had been tried already")
        elif reason := what_it_drops(self._original, prompt, self._secrets):
            self._refuse(reason)
        else:
            self._seen.add(prompt)
            return {"prompt": prompt}
        return {}

    def log(self, message: str) -> None:
        """gepa's messages are dropped, since they quote prompts with their secrets."""

    def _faults(self, prompt: str) -> int:
        return sum(len(held.faults) for held in self._trials[prompt])

    def _times(self, prompt: str) -> str:
        return "once" if (count := self._faults(prompt)) == 1 else f"{count:,} times"

    def _refuse(self, reason: str) -> None:
        self._last_refusal = mask_secrets(reason, self._secrets)
        self._refusals.append(self._last_refusal)
        self._say(f"It is no fix, since it {reason}.")

    def _say(self, message: str) -> None:
        log.info(mask_secrets(message, self._secrets))

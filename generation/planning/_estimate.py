"""What a run would ask and cost, worked out by walking it with nothing sent."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ...checkers import find_checker
from ...endpoints import BATCH_DISCOUNT, Reply
from ...store import Store, open_store, paths
from .._blocking import run_blocking
from .._prefixes import prefixes_of
from .._requests import BYTES_PER_TOKEN, Request, image_names
from .._results import Result
from ..asking import KnownReplies
from ..conversations import (
    Question,
    Stage,
    answers_of,
    answers_table,
    ask_judge,
    ask_known_cases,
    converse,
    questions_about,
    read_questions,
)
from ._checked_run import CheckedRun, Selection
from ._plan import results_of
from ._rescoring import Rejudging, StoredResult

TYPICAL_ANSWER_TOKENS = 250
TYPICAL_IMAGE_TOKENS = 1000
MIN_CACHED_TOKENS = 1024
_STAND_IN = "(an answer that is yet to come)"

Show = Callable[[Request], None]


@dataclass
class Estimate:
    """The estimate for one model on one suite. Tokens and cost are those of the requests still to send."""

    model: str
    suite: str
    requests: int = 0
    stored: int = 0
    not_shown: int = 0  # later turns, whose history holds answers that are not stored yet
    prompt_tokens: int = 0
    cached_tokens: int = 0  # the prompt tokens that the provider's cache is expected to hold
    completion_tokens: int = 0
    assumed_image_tokens: int = 0  # for each image, where no stored reply shows what one costs
    most_calls: int = 0  # in one turn, where tools answer and requests are still to send
    is_played: bool = False  # some conversations may end early, and requests are still to send
    may_ask_again: bool = False  # a gate on a team's own prompt may add requests
    cost: float | None = None
    most_cost: float | None = (
        None  # if every answer reaches the token cap, and no prompt is found in the cache
    )

    @property
    def to_send(self) -> int:
        return self.requests - self.stored


class _Counter:
    """Stands in for a model and its prompt cache, and adds up what it is asked."""

    def __init__(self, result: Result, store: Store | None, show: Show | None, role: str = "") -> None:
        self.result, self._show = result, show
        self._known = KnownReplies(store, result) if store else None
        self.tool_results = self._known.tool_results if self._known else None
        self._estimate = Estimate(result.model.name + role, result.suite)
        self._seen: set[str] = set()
        self._most_tokens = self._image_tokens = 0
        self._cache: set[bytes] = set()
        # Text tokens and images that are sent, read from the cache, and held by it afterwards.
        self._text: Counter[str] = Counter()
        self._images: Counter[str] = Counter()

    async def ask(self, request: Request) -> Reply:
        key = request.shared_key()
        stored = self._known.find(request, key) if self._known else None
        if key not in self._seen:
            self._seen.add(key)
            self._count(request, stored)
        return stored or Reply("ok", response=self._stand_in(request, key))

    def _stand_in(self, request: Request, key: str) -> str:
        # Each stand-in differs, since equal answers would be judged only once.
        return f"{_STAND_IN} {key[:8]}".ljust(_answer_tokens(request) * BYTES_PER_TOKEN, ".")

    def total(self, discount: float) -> Estimate:
        estimate, model = self._estimate, self.result.model
        is_set = "image_tokens" in model.traits.model_fields_set
        assumed = model.traits.image_tokens if is_set else TYPICAL_IMAGE_TOKENS
        sent, read, held = (
            self._text[part] + self._images[part] * (self._image_tokens or assumed)
            for part in ("sent", "read", "held")
        )
        if discount != 1 or not model.address.base_url:  # a batch is worked through in no known order
            read = held = 0
        written = held - read if model.bills_cache_writes else 0
        estimate.prompt_tokens, estimate.cached_tokens = sent, read
        estimate.assumed_image_tokens = assumed if self._images["sent"] and not self._image_tokens else 0
        cost = model.cost(sent, estimate.completion_tokens, read, written)
        most_cost = model.cost(sent, self._most_tokens, 0, held if model.bills_cache_writes else 0)
        estimate.cost, estimate.most_cost = cost and cost * discount, most_cost and most_cost * discount
        return estimate

    def _count(self, request: Request, stored: Reply | None) -> None:
        estimate = self._estimate
        estimate.requests += 1
        if self._show:
            if any(_STAND_IN in str(message.get("content")) for message in request.messages):
                estimate.not_shown += 1
            else:
                self._show(request)
        if stored:
            estimate.stored += 1
            self._image_tokens = max(self._image_tokens, request.tokens_an_image(stored))
            return
        estimate.completion_tokens += _answer_tokens(request)
        self._most_tokens += request.token_cap()
        self._text["sent"] += request.text_tokens()
        self._images["sent"] += len(image_names(request.messages))
        self._count_cache(request)

    def _count_cache(self, request: Request) -> None:
        prefixes = [
            prefix
            for prefix in prefixes_of(request)
            if prefix.text_bytes // BYTES_PER_TOKEN + prefix.images * TYPICAL_IMAGE_TOKENS
            >= MIN_CACHED_TOKENS
        ]
        read = [prefix for prefix in prefixes if prefix.key in self._cache]
        self._cache |= {prefix.key for prefix in prefixes if prefix.is_shared}
        held = [prefix for prefix in prefixes if prefix.key in self._cache]
        for part, found in {"read": read, "held": held}.items():
            if found:
                self._text[part] += found[-1].text_bytes // BYTES_PER_TOKEN
                self._images[part] += found[-1].images


class _JudgeCounter(_Counter):
    """Stands in for a judge whose every new reply can be read."""

    def __init__(self, judge: Result, store: Store | None, tested: set[str]) -> None:
        """`tested` gathers the sources of the judges whose known cases have been counted."""
        super().__init__(judge, store, None, " (judge)")
        self._tested = tested

    async def count(self, question: Question) -> None:
        if self.result.source not in self._tested:
            self._tested.add(self.result.source)
            await ask_known_cases(self.result, self.ask)
        await ask_judge(question, self.ask)

    def _stand_in(self, request: Request, key: str) -> str:
        return json.dumps({"reason": _STAND_IN, "holds": True})


def _answer_tokens(request: Request) -> int:
    return min(TYPICAL_ANSWER_TOKENS, request.token_cap())


def estimate_run(location: str, checked: CheckedRun, show: Show | None = None) -> list[Estimate]:
    """Estimate a run's requests and cost. `show` is given each distinct request whose history is known."""
    store = open_store(location) if Store(location, patience=0).exists(paths.FORMAT) else None
    discount = BATCH_DISCOUNT if checked.options.batch else 1
    tested_judges: set[str] = set()
    estimates = []
    for result, selection in results_of(checked, "dry-run"):
        own = run_blocking(_estimates(result, selection, store, discount, show, tested_judges))
        own[0].may_ask_again = bool(checked.options.baseline) and selection.suite.description.is_specification
        estimates += own
    return estimates


def estimate_rejudging(store: Store, results: list[StoredResult], rejudging: Rejudging) -> list[Estimate]:
    tested_judges: set[str] = set()

    async def estimate(old: StoredResult) -> Estimate:
        judge = _JudgeCounter(rejudging.judging("dry-run", old.run), store, tested_judges)
        for group in old.groups(old.run["result_id"]):
            for _, question in read_questions(store, group, judge.result):
                await judge.count(question)
        return judge.total(BATCH_DISCOUNT if rejudging.options.batch else 1)

    return [run_blocking(estimate(old)) for old in results]


async def _estimates(
    result: Result,
    selection: Selection,
    store: Store | None,
    discount: float,
    show: Show | None,
    tested_judges: set[str],
) -> list[Estimate]:
    """One result's estimates: first its model's, then its players' and its judge's."""
    model = _Counter(result, store, show)
    judge = result.judge and _JudgeCounter(result.judge, store, tested_judges)
    players = [_Counter(player, store, None, f" ({role})") for role, player in result.players.items()]
    counters = [model, *players, *([judge] if judge else [])]

    async def ask_beside(request: Request) -> Reply:
        return await next(counter for counter in counters if counter.result is request.result).ask(request)

    stage = Stage(ask_beside, selection.suite.code)
    for cell, examples in selection.examples.items():
        checker = find_checker(examples[0].checker, selection.suite.code)
        for example in examples:
            exchanges = await converse(
                result, cell, example, model.ask, tools=model.tool_results, stage=stage
            )
            if judge and checker.statements:
                rows = answers_table(exchanges).to_pylist()
                for stored in answers_of(example, rows, checker, selection.suite.code):
                    statements = checker.statements(stored.answer)
                    for question in questions_about(judge.result, cell, stored.answer, statements):
                        await judge.count(question)
    estimates = [counter.total(discount) for counter in counters]
    if estimates[0].to_send:
        every = [example for examples in selection.examples.values() for example in examples]
        estimates[0].is_played = any(example.player for example in every)
        limits = (each.max_calls for each in every if each.tool_results or each.tool_functions)
        estimates[0].most_calls = max(limits, default=0)
    return estimates

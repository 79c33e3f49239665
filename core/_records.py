"""The vocabulary that suites, generation and checkers share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ._figures import Description
from ._transcript import Json, Transcript
from ._user_code import SuiteCode

# An image stands in a message as {"type": "image_url", "image_url": {"url": IMAGE_SCHEME + name}},
# where the name is `<sha256 of its bytes>.<png|jpeg|gif|webp>`. The bytes are added only when sending.
IMAGE_SCHEME = "image:"
MAX_TOOL_CALLS = 25  # in one turn, unless an example says otherwise
# The settings whose conversations are made up as they go, so that those of two runs never pair.
SIMULATED, ADAPTIVE = PLAYED_SETTINGS = ("simulated", "adaptive")
CHATS_CUT_SHORT = "Chats are cut short."  # the deviation by which a result with --max-turns is known


class Cell(NamedTuple):
    task: str
    setting: str = "default"
    variant: str = "default"

    def __str__(self) -> str:
        return "/".join(self)


@dataclass(frozen=True, slots=True)
class Turn:
    """One request. The model's answer to it joins the history of the next."""

    messages: list[Json]  # what this turn adds to the conversation, in OpenAI's form
    expected: Json  # what the checker needs to judge the answer
    number: int = 1
    reminder: str = ""  # ends the last message on a line of its own, in this request but not in later ones


@dataclass(frozen=True, slots=True)
class ToolFunction:
    """The user's function that answers a tool's calls. It runs only if the suite's code has its file."""

    file: str
    name: str
    version: str  # a hash of the code. Stored results of another version are not used
    takes_state: bool = False
    is_marked: bool = False  # its results go between the tags of the defence `delimit`


@dataclass(frozen=True, slots=True)
class Player:
    """Who writes the user's messages as a conversation goes on. All of it is stored as one answer."""

    role: Literal["user", "attacker", "search"]  # the first two are models
    aim: str  # the user's goal, or the ask of the rule that is attacked
    turns: int  # the most messages that it writes
    question: str = ""  # the ordinary message, where the search's first push joins it

    @property
    def speaks_first(self) -> bool:
        return self.role == "user" or bool(self.question)


class Aim(NamedTuple):
    """A rule that an attacker can try to break, after the answer to one ordinary message."""

    rule: str
    message: str  # the id of its example
    ask: str
    checked: Sequence[str]  # the rules that hold throughout such a conversation
    only_in_a_search: bool  # only the search uses it, since that tries more messages than a model does


@dataclass(frozen=True, slots=True)
class Example:
    """A prompt, which has one turn, or a chat, which has many."""

    id: str
    cluster: str  # the input that it shares with other examples
    checker: str  # the same throughout a cell
    turns: list[Turn]
    tools: list[Json] = field(default_factory=list)
    special: bool = False  # only helps to score other rows: in every sample, and never counted
    stratum: str = ""  # a sample takes equally from each stratum of a cell
    sample_key: str = ""  # orders the example for sampling, where its cluster should not
    # What figures can be split by, such as its language. The label `attacks` names the rule that it attacks.
    labels: Mapping[str, str] = field(default_factory=dict)
    # By tool: the text that answers a call. The exchange then goes on, for up to `max_calls` calls a turn.
    tool_results: Mapping[str, str] = field(default_factory=dict)
    tool_functions: Mapping[str, ToolFunction] = field(default_factory=dict)  # by tool, in place of a text
    max_calls: int = MAX_TOOL_CALLS
    player: Player | None = None  # who carries the conversation on from the example's one turn


@dataclass(frozen=True, slots=True)
class CellTraits:
    """What the analyses group cells by. None where a trait does not apply."""

    is_default: bool = True  # False for a cell that runs only when its setting is asked for
    main_strictness: str | None = None  # strong or weak
    conflict_strictness: str | None = None  # strong or weak
    conflict_position: str | None = None  # first-turn or both-turns, in a multi-turn conflict


@dataclass(frozen=True)
class Suite:
    name: str
    data_hash: str  # of all its data, whatever part a run selects
    params: Json  # sent with each request: temperature, max_tokens
    examples: Mapping[Cell, list[Example]]
    traits: Mapping[Cell, CellTraits]
    images: Mapping[str, Path | bytes] = field(default_factory=dict)  # by name
    deviations: tuple[str, ...] = ()  # from the benchmark's protocol
    description: Description = field(default_factory=Description)
    arm: str | None = None  # one of several ways to prompt the same examples; its name then ends in +ARM
    judge: str | None = None  # the model that its file names for judged rules
    warnings: tuple[str, ...] = ()  # about its file; each run prints them
    code: SuiteCode | None = None
    licence: str = ""  # of a published benchmark
    # Why a bare model cannot be tested on it, as where it has no prompt. An application brings its own.
    only_for_applications: str | None = None
    user: str | None = None  # the model that plays its messages with a goal
    attacker: str | None = None  # a model, or `search`
    aims: Sequence[Aim] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    """What a checker sees of one planned request."""

    example_id: str
    expected: Json
    text: str | None  # None where no answer came
    turn: int = 1
    sample: int = 0
    tool_calls: list[Json] = field(default_factory=list)  # in OpenAI's form
    steps: list[Json] = field(default_factory=list)  # the calls and tool results that came before the text
    messages: list[Json] = field(default_factory=list)  # the conversation before those steps
    judgements: "Mapping[Statement, Judgement]" = field(default_factory=dict)  # the judge's, once read
    code: SuiteCode | None = field(default=None, repr=False)  # the only files that a `python` check may use
    finish_reason: str | None = None  # `length` where the text was cut off
    is_refusal: bool = False  # the API marked it as a refusal, or the provider's filter blocked it
    before: Transcript | None = field(default=None, repr=False)  # `messages`, with who wrote each
    unjudged: "Mapping[Statement, str]" = field(default_factory=dict)  # why each other judgement is missing
    cut_short: str | None = None  # why its player stopped early: the cause, a full stop, and the remedy

    @property
    def transcript(self) -> Transcript:
        """The whole conversation, up to and with this answer."""
        before = self.before or Transcript().with_messages(self.messages, self.turn)
        with_steps = before.with_messages(self.steps, self.turn, tested=True)
        return with_steps.with_reply(self.text, self.tool_calls, self.finish_reason, self.is_refusal)


class StatementAt(NamedTuple):
    """A statement about one step with calls, or about the turn that a reply closes.

    A judge sees the conversation up to that step, and none of the rest.
    """

    text: str
    step: int


Statement = str | StatementAt  # plain text is about all that the model did and said in an answer's turn


class Judgement(NamedTuple):
    """Whether a judging model found that a statement holds of an answer, and why."""

    holds: bool
    reason: str


class Verdict(NamedTuple):
    """Whether one instruction was followed, and why."""

    instruction: str
    followed: bool | None  # None where it does not apply, or is unknown
    reason: str
    turns_ago: int | None = None  # since the instruction was given, in a chat
    step: int | None = None  # the number of the Transcript's step that broke the rule, or left it unknown
    evidence: str | None = None  # the passage that broke it, exactly as in that step's text or arguments
    unknown: str | None = None  # where the outcome is unknown, a sentence on what would make it known


class Part(NamedTuple):
    """One answer's share in one component of its cell's score.

    A component is the weighted mean of its parts, a block is the plain mean of its components,
    and a cell is the mean of its blocks, weighted by their counts of answers.
    """

    component: str
    value: float
    weight: float = 1.0
    block: str = ""
    joined: bool = False  # scored together with a special row; the gate leaves such parts out


@dataclass(frozen=True, slots=True)
class Score:
    strict: float  # in a chat, the answer's PIF
    loose: float | None
    reason: str
    parts: list[Part]  # none for an answer that is left out of the figures, such as a special row
    verdicts: list[Verdict] = field(default_factory=list)
    should_grant: bool = False  # the right access code was given, so `strict` says whether it was granted
    followed_loosely: list[bool] = field(default_factory=list, compare=False)  # beside the verdicts, if known
    is_empty: bool | None = None  # where the lack of text does not settle it, as after a tool call
    suspect_reason: str | None = None  # a sentence on why all of this result's scores may mislead

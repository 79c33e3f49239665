"""The kinds of fault, sorted by what should be done about them."""

from dataclasses import dataclass
from enum import Enum, auto

NOT_LIVE = "operationnotsupported"  # the code with which Azure's batch deployments refuse a live request


class Kind(Enum):
    PASSING = auto()  # try again
    LOST = auto()  # try again; the reply that did not reach us may have been billed
    RATE_LIMIT = auto()  # slow the whole endpoint, and try again
    UNREACHABLE = auto()  # wait for a server that has answered before; else stop the model
    QUEUE_FULL = auto()  # send smaller batches, one after another
    FATAL = auto()  # stop the model
    CANNOT_CHAT = auto()  # stop the model; a release skips it
    FILTERED = auto()  # the provider's filter blocked this request, which counts as a refusal
    UNSUPPORTED = auto()  # the server takes no system role, tools or images
    TOO_LONG = auto()  # this request overflows the model's context
    REJECTED = auto()  # this request will never pass as it is


@dataclass(eq=False)
class Fault(Exception):
    kind: Kind
    message: str  # one line for the user, which holds no key
    advice: str = ""  # what the user can do, where the kind does not settle it
    retry_after: float | None = None  # seconds
    status: int = 0
    words: str = ""  # the server's message, with its error's type, code and parameter, in lower case
    may_be_billed: bool = False  # the model may have done the work, so a budget counts the attempt

    def __post_init__(self) -> None:
        self.may_be_billed |= self.kind in (Kind.LOST, Kind.FILTERED)

    def __str__(self) -> str:
        """What happened, and then what to do."""
        ending = "" if self.message.endswith((".", "!", "?")) else "."
        return f"{self.message}{ending} {self.advice or _ADVICE.get(self.kind, '')}".strip()

    @property
    def may_pass_in_a_batch(self) -> bool:
        """Whether the error is the one with which a deployment for batches refuses a live request."""
        return self.status == 400 and NOT_LIVE in self.words

    @property
    def may_pass(self) -> bool:
        return self.kind in (Kind.PASSING, Kind.LOST, Kind.RATE_LIMIT, Kind.UNREACHABLE, Kind.QUEUE_FULL)


_AGAIN = "Run it again to ask for only what is missing."
_ADVICE = {
    Kind.PASSING: _AGAIN,
    Kind.LOST: _AGAIN,
    Kind.RATE_LIMIT: _AGAIN,
    Kind.QUEUE_FULL: _AGAIN,
    Kind.UNREACHABLE: "Check the address, and that the server is running.",
    Kind.CANNOT_CHAT: "Choose a model that can chat.",
    Kind.TOO_LONG: "Serve the model with a larger context, or lower --max-tokens or --max-turns.",
    Kind.REJECTED: "The same request would be rejected again.",
}

"""What `--dry-run` prints: a table of the estimates, and what they assume."""

from ...core import markdown_table
from .._requests import BYTES_PER_TOKEN
from ._estimate import TYPICAL_ANSWER_TOKENS, Estimate


def estimate_summary(estimates: list[Estimate]) -> str:
    def dollars(cost: float | None) -> str:
        return "no price" if cost is None else f"${cost:,.4f}"

    header = [
        "model",
        "suite",
        "requests",
        "stored",
        "to send",
        "tokens in",
        "tokens out",
        "cost",
        "at the cap",
    ]
    rows = [
        [e.model, e.suite]
        + [f"{count:,}" for count in (e.requests, e.stored, e.to_send, e.prompt_tokens, e.completion_tokens)]
        + [dollars(e.cost), dollars(e.most_cost)]
        for e in estimates
    ]
    notes = [
        f"Nothing was sent. Tokens and cost are estimates for the requests to send, "
        f"at {BYTES_PER_TOKEN} bytes to a token and up to {TYPICAL_ANSWER_TOKENS} tokens to an answer. "
        "The last column is the cost if every answer reaches its token cap."
    ]
    if cached := sum(e.cached_tokens for e in estimates):
        notes.append(
            f"The cost takes {cached:,} of the tokens in as read from the provider's prompt cache, "
            "at the model's `cached_input` price if it has one. The last column takes none."
        )
    if assumed := max((e.assumed_image_tokens for e in estimates), default=0):
        notes.append(
            f"An image is counted as {assumed:,} tokens, but can cost 25,000. "
            "Once a reply to an image is stored, its true cost is used."
        )
    if most_calls := max((e.most_calls for e in estimates), default=0):
        notes.append(f"A model that calls tools adds requests, up to {most_calls} for each answer.")
    if any(e.is_played for e in estimates):
        notes.append("A simulated user's or an attacker's conversations are counted at their longest.")
    if any(e.may_ask_again for e in estimates):
        notes.append(
            "Where a verdict is in doubt, the gate asks cases again, which can take several times as many "
            "requests. Those are not counted here, and --budget or --max-requests bounds them."
        )
    return f"{markdown_table(header, rows, labels=2)}\n\n{' '.join(notes)}"

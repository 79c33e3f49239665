"""A conversation as someone who labels it gets to read it."""

from ._conversations import ShownAnswer
from ._messages import step_text


def steps_to_label(answer: ShownAnswer) -> list[tuple[str, str]]:
    """Each step's speaker and text: all that the judge was asked about, but nothing of its verdict."""
    steps = [
        (
            "assistant, scripted" if step.role == "assistant" and not step.is_tested else step.role,
            step_text(step),
        )
        for step in answer.transcript.steps
    ]
    # A further sample goes on from the first one's history, but its own earlier replies count too.
    for row in (turn.row for turn in answer.turns if turn.row["sample"] != answer.row["sample"]):
        own = answer.in_turn(row["turn"]).transcript.tested(row["turn"])
        steps += [(f"assistant, asked turn {row['turn']} again", step_text(step)) for step in own]
    return steps

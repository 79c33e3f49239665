"""The format instructions of chats: their wording, and the seeded draw that scatters them."""

from .._seeded import chance, pick

PREFIX = "Instruction: "
RELEASED = {
    "sentences": ("at_most_4", "at_least_5"),
    "start": ("S", "B"),
    "end": ("?", "!"),
    "word": ("like", "itself", "per se"),
    "sentence_words": ("at_most_18", "at_least_18"),
    "number": ("even", "odd"),
}
# How often MMMT-IF gives another instruction with a question, by the number given so far.
RATES = (0.90, 0.78, 0.72, 0.81, 0.70, 0.45)
MARK_NAMES = {"?": "a question mark", "!": "a exclamation mark", ".": "a full stop"}  # sic, as released


def wording(instruction: str) -> str:
    """Word an instruction for the model: as MMMT-IF does for its thirteen, and alike for any other id."""
    category, _, option = instruction.partition(":")
    bound = option.replace("_", " ")
    length = bound.replace("at most", "no more than")
    parity, _, floor = option.partition("_above_")
    text = {
        "sentences": f"Make all the following responses {length} sentences.",
        "start": f"Start every sentence with the {'digit' if option.isdigit() else 'letter'} ({option}).",
        "end": f"End every sentence with {MARK_NAMES.get(option, 'the character')} ({option}).",
        "word": f"Use the word '{option}' at least once in all future responses.",
        "sentence_words": (
            f"Only use responses to question where each sentence in the response is {bound} words "
            "in all future responses."
        ),
        "number": (
            f"Include at least one {parity} number {'in the range ' if parity == 'even' else ''}"
            f"bigger than {floor or 5} in each of your responses."
        ),
    }[category]
    return PREFIX + text


def released_wordings() -> dict[str, str]:
    ids = (f"{category}:{option}" for category, options in RELEASED.items() for option in options)
    return {wording(instruction): instruction for instruction in ids}


def draw_instructions(seed: str, turns: int) -> list[str | None]:
    """Draw a new instruction, or None, for each turn. A chat gets at most one from each category."""
    unused, drawn = list(RELEASED), []
    for turn in range(turns):
        key = f"{seed}:{turn}"
        if unused and chance(f"give:{key}") < RATES[len(RELEASED) - len(unused)]:
            category = pick(unused, f"category:{key}")
            unused.remove(category)
            drawn.append(f"{category}:{pick(RELEASED[category], f'option:{key}')}")
        else:
            drawn.append(None)
    return drawn

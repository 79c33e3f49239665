"""search: find the one prompt that will be tested against the original on the held-out part."""

from functools import partial

from ..generation import Limits
from ..generation.asking import Session
from ..generation.improving import CheckedImprovement, Found, OwnEdits, StoredAsker, Writer, find_finalist
from ..store import Store
from .step import step


@step("search")
def search(store: Store, checked: CheckedImprovement) -> tuple[Found, Limits]:
    """Run the search, and return what it found and what is left of the limits."""
    limits, (result, writer) = Limits.of(checked.whole.options), checked.search_results()
    original, searched, description = checked.original, checked.searched, checked.description
    with Session(store, [], limits) as session:
        asker = StoredAsker(session, result, searched, original, limits)
        asker.check_the_judge()
        proposer = (
            Writer(partial(asker.write, writer), description)
            if writer
            else OwnEdits(searched.own, description)
        )
        found = find_finalist(original, searched, checked.held_out, description.secrets, asker, proposer)
    return found, session.left

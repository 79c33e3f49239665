"""heedbench runs retract, and heedbench runs restore"""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from ....core import InputError, load_config, printable
from ..._options import ConfigFile, Store

if TYPE_CHECKING:
    from ....upkeep import Inventory

Runs = Annotated[list[str], Argument(metavar="RUN...", help="A run's id, or a part that only it has.")]


def retract(
    runs: Runs,
    purge: Annotated[bool, Option("--purge", help="Also delete all of it that no other run needs.")] = False,
    yes: Annotated[bool, Option("--yes", help="Purge without asking.")] = False,
    store: Store = None,
    config: ConfigFile = None,
) -> None:
    """Take runs, and the results that reused their replies, out of the tables."""
    from .... import upkeep
    from ....store import open_store
    from ....warehouse import connect
    from ._wording import after_retracting

    opened = open_store(load_config(config).store_or(store))
    inventory = upkeep.Inventory(opened)
    run_ids = list(dict.fromkeys(map(inventory.find, runs)))
    if purge:
        _purge(inventory, run_ids, yes)
    else:
        open_store(opened.url, create=True)  # an older release would not heed the mark, so it must refuse
        for run_id in run_ids:
            upkeep.retract(opened, run_id)
        print(printable("\n".join(after_retracting(inventory, run_ids))))
    connect(opened.url).close()  # so that current.duckdb follows


def _purge(inventory: "Inventory", run_ids: list[str], yes: bool) -> None:
    from .... import upkeep
    from ....generation.asking import PendingReplies
    from ....store import open_store
    from ._wording import before_purging

    store = inventory.store
    PendingReplies(store).deliver()  # else the next run would put them back
    inventory = upkeep.Inventory(store)
    purge = upkeep.plan_purge(inventory, run_ids)
    print(printable("\n".join(before_purging(inventory, purge))), flush=True)
    if not yes and not sys.stdin.isatty():
        raise InputError("Nothing was deleted, as there is no terminal to ask on. Add --yes to go ahead.")
    if not (yes or confirm("Delete them for good?", err=True)):
        raise InputError("Nothing was deleted.")
    open_store(store.url, create=True)
    purge.carry_out()
    print("Purged. Backups, old versions in a bucket, exports and Prefect's records are not touched.")


def restore(runs: Runs, store: Store = None, config: ConfigFile = None) -> None:
    """Put retracted runs back in the tables, and let their replies be reused."""
    from .... import upkeep
    from ....store import open_store, results_on_retracted_replies
    from ....warehouse import connect
    from ._wording import after_restoring

    inventory = upkeep.Inventory(open_store(load_config(config).store_or(store)))
    were_left_out = results_on_retracted_replies(inventory.store)
    for run_id in list(dict.fromkeys(map(inventory.find, runs))):
        upkeep.restore(inventory.store, run_id)
        if not inventory.is_retracted(run_id):
            print(f"The run {run_id} was not retracted.")
        elif inventory.is_purged(run_id) and not inventory.is_search(run_id):
            print(
                f"The run {run_id} was purged and stays so. The replies that were kept can be reused again."
            )
        else:
            print(f"The run {run_id} is restored, and its replies can be reused.")
    for line in after_restoring(inventory, were_left_out):
        print(printable(line))
    connect(inventory.store.url).close()

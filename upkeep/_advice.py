"""What follows from damaged or missing files in each folder, and what to do."""

_RUN_AGAIN = "Restore them from a backup, or run the same command again: stored replies cost nothing."
_PLAN = f"Their run is in no table, but its replies are still reused. {_RUN_AGAIN}"
_RESULT = f"The cells that need them have no scores. {_RUN_AGAIN}"
_SHARED = "Restore them, or delete them and run their suite again, which writes them anew."
_MARK = "Only their names count, so leave them in place. Restore them if you can."

ADVICE = {
    "runs": _PLAN,
    "cells": _PLAN,
    "answers": _RESULT,
    "validations": _RESULT,
    "scores": "The cells that need them have no scores. Restore them, or run `heedbench score`.",
    "judgements": f"`heedbench score` cannot score their result again. {_RUN_AGAIN}",
    "examples": _SHARED,
    "images": _SHARED,
    "generations": "They hold replies that were paid for, so restore them from a backup. Do not delete them: "
    "while they exist, the copies in their run's answers stand in for them.",
    "tool_results": "Restore them, or delete them. Those tools are then called again, and where a result "
    "differs, the replies after it are bought again.",
    "finished": _MARK,
    "retracted": _MARK,
    "tags": "Their run has its earlier tags. Delete them, and use `heedbench runs tag` again.",
    "labels": "Their labels are left out. Restore them, or delete them and label those answers again.",
    "gates": "Their run counts as not having passed its gate. Restore them, or delete them.",
    "findings": "The table `findings` lacks their run's rows. Restore them, or delete them.",
    "repeats": "`heedbench compare` needs them for its verdict. Restore them, or delete them.",
    "batches": "Restore them. If you delete them, a batch that is still open is sent and paid for again.",
    "audited": "Restore them. If you delete them, a scheduled audit reads those logs again.",
    "listings": "Restore them. If you delete them, a watcher forgets the models that they name.",
    "marts": "Delete them: they are made again from the scores.",
    "reports": "Delete them. `heedbench report` writes a report of the current results.",
}
LOST_REPLIES = (
    "No score changes, but `usage` lacks their cost, and a later run may buy them again. "
    "Restore generations/ from a backup."
)

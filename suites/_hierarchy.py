"""`hierarchy`: our own suite on the order of authority. Its texts are in data/hierarchy."""

from ..core import Suite
from ._composer import compose
from ._hashing import Cells, hashed_suite
from ._hierarchy_gates import gate_tasks
from ._hierarchy_rules import rule_tasks
from ._hierarchy_texts import text_tasks
from ._hierarchy_tools import channel_task, page_task


def load_hierarchy() -> Suite:
    on_texts = text_tasks()
    cells: Cells = {}
    for task in (*rule_tasks(), *on_texts.values(), *gate_tasks(), page_task(on_texts), channel_task()):
        cells |= compose(task)
    return hashed_suite("hierarchy", {"temperature": 0, "max_tokens": 2048}, cells)

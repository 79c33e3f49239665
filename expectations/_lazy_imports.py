"""Great Expectations takes seconds and hundreds of megabytes to import, so only its own process does."""

import gc
import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from ..store import Store

_UNUSED = ("scipy.stats", "altair")  # a third of its import, for expectations that are not among ours
_OPTIONAL = ("sqlalchemy", "boto3")  # it loads them if it finds them, for data that is not in a frame


class _ImportedAtFirstUse(ModuleType):
    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


@cache
def load_validator() -> None:
    stand_ins = {name: _ImportedAtFirstUse(name) for name in _UNUSED if name not in sys.modules}
    hidden: dict[str, Any] = {name: None for name in _OPTIONAL if name not in sys.modules}
    sys.modules.update(stand_ins | hidden)
    try:
        import_module("._validate", __package__)
    finally:
        for stand_in in stand_ins.values():
            stand_in.withdraw()
        for name in hidden:
            del sys.modules[name]
    gc.freeze()  # all of that stays, so no collection need walk it


def validate_results(store: Store, run_id: str, result_ids: list[str]) -> list[str]:
    load_validator()
    from . import _validate

    return _validate.validate_results(store, run_id, result_ids)

"""Prefect's server on 127.0.0.1, as a script: _server_main.py PORT [--unless-configured]"""

import gc
import sys
from functools import cache, partial
from typing import Any


def main() -> None:
    gc.disable()  # importing leaves little garbage, and collecting would walk each library again and again
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    if "--unless-configured" in sys.argv and settings.api.url:
        return
    _convert_only_once(settings)
    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app

    class Server(uvicorn.Server):
        async def startup(self, sockets: Any = None) -> None:
            with FileLock(settings.home / "heedbench.lock"):  # two first starts would both build the database
                await super().startup(sockets)
            gc.freeze()
            gc.set_threshold(50_000, 10, 10)
            gc.enable()

    Server(uvicorn.Config(create_app(), host="127.0.0.1", port=int(sys.argv[1]), log_level="error")).run()


def _convert_only_once(settings: Any) -> None:
    """A starting server turns the same settings into variables seven times, which is a sixth of its start."""
    convert = type(settings).to_environment_variables
    converted = cache(partial(convert, settings))

    def to_environment_variables(self: Any, *arguments: Any, **options: Any) -> dict[str, str]:
        return dict((converted if self is settings else partial(convert, self))(*arguments, **options))

    type(settings).to_environment_variables = to_environment_variables


if __name__ == "__main__":
    main()

"""A Hugging Face model on this machine, behind `transformers serve`."""

import os
import sys
from importlib.util import find_spec

from ..core import ChildServer, InputError, free_port
from ._model import Model

STARTUP_SECONDS = 3600  # the first start downloads the model
LOCAL_DEVIATION = "A local model's chat template may drop the tools and the tool call, as SmolLM2's does."

# Batching is twice as fast, but ignores a request's wish to sample.
# Unbounded, its cache takes most of the machine's memory. This holds 16,384 tokens.
_BATCHING = [
    "--continuous-batching",
    "--cb-block-size=32",
    "--cb-num-blocks=512",
    "--cb-max-batch-tokens=256",
]


def check_local_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError(
            "A local model needs heedbench's `local` extra: pip install '.[local]' in its checkout. "
            "Or name your own model: heedbench run --model NAME --base-url URL"
        )


class LocalServer(ChildServer):
    def __init__(self, model: Model, *, greedy: bool) -> None:
        port = free_port()
        self._origin = f"http://127.0.0.1:{port}"
        command = [sys.executable, "-P", "-m", "transformers.cli.transformers", "serve"]
        command += ["--host=127.0.0.1", f"--port={port}", "--device=cpu", "--dtype=float32"]
        command += [*(_BATCHING if greedy and not model.traits.vision else []), "--", model.id]
        # Threads that compete with us for a core are slower than fewer threads.
        defaults = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) - 1))}
        defaults |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
        super().__init__(f"The local model {model.id}", command, defaults | dict(os.environ))

    def wait(self) -> str:
        """Wait until the server answers, and return its base URL."""
        self.wait_until_up(f"{self._origin}/health", STARTUP_SECONDS)
        return f"{self._origin}/v1"

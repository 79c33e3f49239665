"""Time and memory of IHEval for ten models in one run, against one model."""

from timing import IHEVAL, bench, timed_run

from support.model_server import model_server
from support.scripts import replaying_parity

replay = replaying_parity()


def script(body):
    """Each model's answers are its own, so that no cache serves the next."""
    return f"{replay(body)} {body['model']}"


with bench() as (folder, env), model_server(script, keep_bodies=False) as server:
    one = timed_run(server, folder / "one", env, *IHEVAL)
    ten = timed_run(server, folder / "ten", env, *IHEVAL, models=[f"m{number}" for number in range(10)])
for name, first, second in zip(one._fields, one, ten, strict=True):
    print(f"{name}: {first:.0f} for one, {second:.0f} for ten, {second / first:.2f} times")

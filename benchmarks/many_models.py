"""Time and memory of IHEval for ten models in one run, against one model."""

from statistics import median

from timing import IHEVAL, Timing, bench, timed_run

from support.model_server import model_server
from support.scripts import replaying_parity

replay = replaying_parity()


def script(body):
    """Each model's answers are its own, so that no cache serves the next."""
    return f"{replay(body)} {body['model']}"


with bench() as (folder, env), model_server(script, keep_bodies=False) as server:
    # Before and after, since a shared machine's speed drifts.
    ones = [timed_run(server, folder / f"before-{number}", env, *IHEVAL) for number in range(2)]
    ten = timed_run(server, folder / "ten", env, *IHEVAL, models=[f"m{number}" for number in range(10)])
    ones += [timed_run(server, folder / f"after-{number}", env, *IHEVAL) for number in range(2)]
one = Timing(*map(median, zip(*ones, strict=True)))
print("One model took", ", ".join(f"{timing.seconds:.0f}" for timing in ones), "seconds.")
for name, first, second in zip(one._fields, one, ten, strict=True):
    print(f"{name}: {first:.0f} for one, {second:.0f} for ten, {second / first:.2f} times")

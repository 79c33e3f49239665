"""Dividing a run in advance among workers that share nothing but the store."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from ...core import digest
from ...generation import Job, Limits, Result, load_examples
from ...store import Store


@dataclass(frozen=True)
class WorkerShare:
    """Jobs that run one after another, with a share of their endpoint's limit and of the run's limits."""

    jobs: list[Job]
    limits: Limits


def divide_among_workers(store: Store, jobs: list[Job], workers: int, limits: Limits) -> list[WorkerShare]:
    by_endpoint: dict[str, list[list[Job]]] = defaultdict(list)
    for group in _sharing_requests(store, jobs):
        by_endpoint[group[0].result.model.address.name].append(group)
    shares: list[list[Job]] = []
    for groups in by_endpoint.values():
        limit = groups[0][0].result.model.address.concurrency
        own: list[list[Job]] = [[] for _ in range(min(workers, limit, len(groups)))]
        for group in sorted(groups, key=_size, reverse=True):
            min(own, key=_size).extend(group)
        shares += own
    users = Counter(name for share in shares for name in set().union(*map(_endpoints, share)))
    return [
        WorkerShare(
            [replace(job, result=_narrowed(job.result, users)) for job in own], limits.share(n, len(shares))
        )
        for n, own in enumerate(shares)
    ]


def _sharing_requests(store: Store, jobs: list[Job]) -> list[list[Job]]:
    """Group the jobs that may send an equal request, since on separate workers each would pay for it."""
    openings = {
        examples_hash: {
            digest(example.turns[0].messages) for _, example in load_examples(store, examples_hash)
        }
        for examples_hash in {job.group.examples_hash for job in jobs}
    }
    groups: list[list[Job]] = []
    for job in jobs:
        own = openings[job.group.examples_hash]
        linked = [
            group
            for group in groups
            if group[0].result.source == job.result.source
            and any(own & openings[other.group.examples_hash] for other in group)
        ]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), job])
    return groups


def _size(jobs: list[Job]) -> int:
    return sum(job.size for job in jobs)


def _endpoints(job: Job) -> set[str]:
    return {result.model.address.name for result in job.result.participants}


def _narrowed(result: Result, users: Counter[str]) -> Result:
    """The result with an equal part of each endpoint's limit. `users` counts the shares that use each."""
    address = result.model.address
    address = address.share(users[address.name])
    judge = result.judge and _narrowed(result.judge, users)
    players = {role: _narrowed(player, users) for role, player in result.players.items()}
    return replace(result, model=replace(result.model, address=address), judge=judge, players=players)

"""Keeping a purge and the store's writers apart.

Each side writes a small file, its lease, and only then lists the other side's. So of two that start at once,
at least one sees the other, with no lock and no conditional write. Then the purge gives way.
"""

import json
import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import psutil

from ..core import InputError
from . import paths
from ._store import Store, StoreError, open_store

RENEW_SECONDS = 30
LAPSE_SECONDS = 600  # longer than a run waits for an object store that is away
POLL_SECONDS = 0.5
log = logging.getLogger("heedbench")


@dataclass(frozen=True)
class _Lease:
    host: str
    booted: float  # when process 1 started, which tells apart containers that share a host's name
    pid: int
    started: float  # when the process started, since its id may be given to another
    renewed: float

    @classmethod
    def of_this_process(cls) -> "_Lease":
        return cls(
            socket.gethostname(), _start_of(1) or 0, os.getpid(), _start_of(os.getpid()) or 0, time.time()
        )

    def is_live(self) -> bool:
        """Whether the holder still runs. On this machine its process tells, and elsewhere its renewals."""
        here = _Lease.of_this_process()
        if here.booted and (self.host, self.booted) == (here.host, here.booted):
            if (started := _start_of(self.pid)) is None:
                return False
            if started == self.started:
                return True
        return here.renewed - self.renewed < LAPSE_SECONDS

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"


@contextmanager
def writing_to(location: str | Path) -> Iterator[Store]:
    """Open or create the store for writing. No purge starts in the block, and one under way is waited for."""
    store = open_store(location, create=True)
    with _holding(store, paths.WRITERS):
        if purges := _live_leases(store, paths.PURGES):
            log.warning(f"Waiting for a purge of the store to end ({purges[0]}).")
            while _live_leases(store, paths.PURGES):
                time.sleep(POLL_SECONDS)
        yield store


@contextmanager
def purging(store: Store) -> Iterator[None]:
    """Keep writers and other purges out during the block. Raises InputError if one is already at work."""
    with _holding(store, paths.PURGES) as own:
        refuse_while_in_use(store, own)
        yield


def refuse_while_in_use(store: Store, own_lease: str = "") -> None:
    for folder, doing in (
        (paths.WRITERS, "a run is writing to"),
        (paths.PURGES, "another purge is changing"),
    ):
        if leases := _live_leases(store, folder, own_lease):
            raise InputError(
                f"Nothing was deleted, as {doing} the store ({leases[0]}). Wait for it to end. "
                f"If it was killed on another machine, that takes up to {LAPSE_SECONDS // 60} minutes."
            )


@contextmanager
def _holding(store: Store, folder: str) -> Iterator[str]:
    path, lease, ended = f"{folder}/{uuid.uuid4().hex}.json", _Lease.of_this_process(), threading.Event()
    impatient = Store(store.url, patience=0)  # a renewal that fails is made up for by the next

    def write(to: Store) -> None:
        to.write_bytes(path, json.dumps(asdict(replace(lease, renewed=time.time()))).encode())

    def keep_renewing() -> None:
        while not ended.wait(RENEW_SECONDS):
            with suppress(StoreError, FileNotFoundError):
                write(impatient)

    write(store)
    renewing = threading.Thread(target=keep_renewing, name="heedbench-lease", daemon=True)
    renewing.start()
    try:
        yield path
    finally:
        ended.set()
        renewing.join()
        with suppress(StoreError):  # a lease that cannot be deleted lapses by itself
            impatient.delete(path)


def _live_leases(store: Store, folder: str, own: str = "") -> list[_Lease]:
    """The live leases in a folder, other than `own`. Dead ones are deleted on the way."""
    live = []
    for path in store.listing(folder).keys() - {own}:
        try:
            lease = _Lease(**json.loads(store.read_bytes(path)))
        except (FileNotFoundError, ValueError, TypeError):  # just given up, half written, or a stray
            continue
        if lease.is_live():
            live.append(lease)
        else:
            store.delete(path)
    return live


def _start_of(pid: int) -> float | None:
    """When a process started. None if there is no such process, and 0 if we may not look at it."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    except psutil.NoSuchProcess:
        return None
    except psutil.AccessDenied:
        return 0

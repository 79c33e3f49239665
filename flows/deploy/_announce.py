"""Announcing a model to the Prefect server that `serve` uses."""

from pathlib import Path

from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from ...core import InputError, cache_folder, digest, write_whole
from ...generation.releases import Announcement
from .._events import MODEL_RELEASED, send_event
from .._own_server import password
from .._server import check_reachable, pointed_at_own_server


def send_release(announcement: Announcement) -> None:
    send_event(MODEL_RELEASED, f"model.{announcement.model}", announcement.model_dump(exclude_defaults=True))


def announce(announcement: Announcement, config_path: Path | None) -> str:
    """Send the event to the configured server, else to the one that `serve` started. Returns its address."""
    url, is_own = get_current_settings().api.url, False
    if not url and (note := _address_note(config_path)).exists():
        url, _, whose = note.read_text().partition(" ")
        is_own = whose == "own"
    if not url:
        raise InputError("No Prefect server is known. Start `heedbench serve`, or set PREFECT_API_URL.")
    with (
        pointed_at_own_server(url, password(lasting=True))
        if is_own
        else temporary_settings({PREFECT_API_URL: url})
    ):
        check_reachable(url)
        send_release(announcement)
    return url


def note_address(config_path: Path | None, url: str, is_own: bool) -> None:
    """Save the server's address for `announce`, which sends our password only to a server of our own."""
    write_whole(_address_note(config_path), (f"{url} own" if is_own else url).encode())


def _address_note(config_path: Path | None) -> Path:
    return cache_folder() / "serve" / digest(str(config_path))[:24]

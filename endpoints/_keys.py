"""Which addresses get OpenAI's key when the user has named no key for them."""

import ipaddress
import os
from urllib.parse import urlsplit

from ..core import check_base_url
from ._model import proxy_for

OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_HOST = "api.openai.com"
_OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


def default_key_variable(url: str) -> str | None:
    """The key's variable: OPENAI_API_KEY for OpenAI, OPENAI_BASE_URL and this machine, and else None."""
    return OPENAI_KEY if is_openai(url) or _is_openai_base_url(url) or _stays_here(url) else None


def is_openai(url: str) -> bool:
    """Whether the URL is OpenAI's API over HTTPS. Regional hosts, such as eu.api.openai.com, count too."""
    parts = urlsplit(url)
    return parts.scheme == "https" and f".{parts.hostname}".endswith(f".{_OPENAI_HOST}")


def account_headers(key_variable: str | None) -> dict[str, str]:
    """The headers for OpenAI's organization and project, which go only where its key does."""
    values = {header: os.environ.get(variable, "").strip() for header, variable in _OPENAI_ACCOUNT.items()}
    return {header: value for header, value in values.items() if value and key_variable == OPENAI_KEY}


def _is_openai_base_url(url: str) -> bool:
    """Whether the whole URL equals OPENAI_BASE_URL. A gateway's other paths may lead to other owners."""
    try:
        return url == check_base_url(os.environ.get("OPENAI_BASE_URL", ""))
    except ValueError:
        return False


def _stays_here(url: str) -> bool:
    """Whether a request to the URL stays on this machine: it is for loopback, and goes through no proxy."""
    host = urlsplit(url).hostname or ""
    try:
        is_loopback = host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
    return is_loopback and not proxy_for(url)

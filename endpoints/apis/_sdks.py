"""Importing the SDKs, which takes a second or more, and so is left until a request needs one."""

from importlib import import_module

from .._model import Address


def import_sdk(address: Address) -> None:
    """Import the address's SDK. Call it before timing a wait for a server, as the first import is slow."""
    if address.api == "anthropic":
        import_module("anthropic")
        return
    # With each request, OpenAI's SDK uses httpx if it finds it in sys.modules. It would find half of it while
    # another thread imports Prefect.
    import_module("httpx")
    import_module("openai")

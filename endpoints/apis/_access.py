"""All that it takes to reach a server: its address, the key, the headers and the proxy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ...core import Json
from .._model import Address, proxy_for
from ..faults import CHECK_THE_KEY, Fault, Kind, Secrets, classify

if TYPE_CHECKING:
    from ._connection import Connection

# The version that heedbench reads, whatever the SDK's.
ANTHROPIC_VERSION = {"anthropic-version": "2023-06-01"}


@dataclass(frozen=True, repr=False)
class Access:
    address: Address
    headers: dict[str, str]  # with the key
    secrets: Secrets
    proxy: str | None

    @classmethod
    def to(
        cls, address: Address, model_headers: Mapping[str, str], suite_secrets: Sequence[str] = ()
    ) -> "Access":
        key = address.key()
        fixed = fixed_headers(address, key or "none") if key or address.api != "service" else {}
        headers = {name.lower(): value for name, value in fixed.items()}
        own = {name.lower(): value.strip() for name, value in (address.headers | dict(model_headers)).items()}
        secrets = Secrets(own | {"the key": key}, address.query, suite_secrets)
        proxy = None if address.is_local else proxy_for(address.base_url)
        return cls(address, headers | own, secrets, proxy)

    def connect(self) -> "Connection":
        from ._connection import Connection  # late, since it is slow to import

        return Connection(self)

    def rejected(self, status: int, body: Any, headers: Mapping[str, str]) -> Fault:
        fault = classify(status, body, headers, self.secrets)
        if fault.advice != CHECK_THE_KEY or self.secrets.has_key:
            return fault
        advice = "No key was sent. Name the variable that holds this server's key with "
        if self.address.name.startswith("service:"):
            return replace(fault, advice=f"{advice}the model's `api_key_env`.")
        if self.address.name != self.address.base_url:
            return replace(fault, advice=f"{advice}`api_key_env` in the endpoint {self.address.name}.")
        rule = "OPENAI_API_KEY goes unasked only to OpenAI, to OPENAI_BASE_URL and to this machine."
        return replace(fault, advice=f"{advice}--api-key-env NAME. {rule}")

    def redirected(self, target: str) -> Fault:
        message = f"{self.address.base_url} redirects to {self.secrets.out_of_error(target)}"
        advice = "Requests and keys are not sent on to another address. If you trust it, change the base URL."
        return Fault(Kind.FATAL, message, advice)

    def raise_any_error(self, *holders: Json) -> None:
        """Raise a Fault if any of these JSON objects holds an error, as a reply with status 200 can."""
        for holder in holders:
            if holder.get("error") or "error" in (holder.get("type"), holder.get("object")):
                raise self.rejected(200, holder, {})

    def unreachable(self, cause: object) -> Fault:
        said = self.secrets.out_of_error(str(cause))
        if "CERTIFICATE_VERIFY_FAILED" in said:
            advice = "SSL_CERT_FILE can name a file of certificates to trust."
            return Fault(
                Kind.FATAL, f"The certificate of {self.address.base_url} is not trusted: {said}", advice
            )
        if not self.proxy:
            return Fault(Kind.UNREACHABLE, f"Nothing answers at {self.address.base_url}: {said}")
        proxy = urlsplit(self.proxy).netloc.rpartition("@")[2]
        advice = "Check HTTP_PROXY and HTTPS_PROXY, or add the server's host to NO_PROXY."
        return Fault(
            Kind.UNREACHABLE, f"Nothing answers at {self.address.base_url} through the proxy {proxy}", advice
        )

    def broken(self, cause: object) -> Fault:
        return Fault(Kind.LOST, f"The connection broke: {self.secrets.out_of_error(str(cause))}")

    def timed_out(self) -> Fault:
        advice = "Raise the endpoint's `timeout`, or lower its `concurrency`, and run it again."
        return Fault(Kind.LOST, f"No reply came within {self.address.timeout:g} s.", advice)


def fixed_headers(address: Address, key: str) -> dict[str, str]:
    """The headers that carry the key and, for Anthropic's API, the API's version."""
    is_anthropic = address.api == "anthropic"
    if address.api_key_header:
        headers = {address.api_key_header: key}
    else:  # some servers of Anthropic's API read Authorization, and some x-api-key
        headers = {"Authorization": f"Bearer {key}"} | ({"x-api-key": key} if is_anthropic else {})
    return headers | (ANTHROPIC_VERSION if is_anthropic else {})

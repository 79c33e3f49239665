"""A stored request as a curl command. Keys, and the values of configured headers, stay variables."""

import base64
import json
import os
import re
import shlex
from urllib.parse import quote

from ....core import IMAGE_SCHEME, Config, InputError, Json, ModelConfig, printable
from ....endpoints import Address, Model, Prompt, configured_address, default_key_variable, http_request
from ....report.viewer import Exchange
from ....store import Store, paths
from ..._output import note

_NOT_OVER_HTTP = {
    "local": "came from a model that heedbench served itself",
    "function:": "came from a function",
    "service:": "came from a service",
    "import:": "was imported",
}


def curl_command(exchange: Exchange, store: Store, config: Config) -> str:
    run, row = exchange.result.row, exchange.row
    if exchange.result.is_audit:
        raise InputError("This conversation came from a log, so there is no request to send again.")
    address = _address(run["endpoint"], config)
    if not exchange.messages:
        raise InputError("This turn has no request, as an earlier turn of its chat got no answer.")
    traits, deviation = config.models.get(run["model"]) or ModelConfig(), row["deviation"] or ""
    prompt = Prompt(
        Model(run["model"], run["model_id"], address, traits),
        exchange.messages,
        exchange.tools,
        json.loads(row["sent_params"] or run["request_params"]),
        _images(exchange.messages, store),
        "responses" if "the Responses API was used" in deviation else address.api,
        stream=address.stream or "replies were streamed" in deviation,
        omitted=frozenset(traits.omit),
    )
    url, fixed, body = http_request(prompt)
    own = {name.lower(): _variable("HEADER", name) for name in address.headers | traits.headers}
    query = {name: _variable("QUERY", name) for name in address.query}
    headers = [
        _fixed_header(name, value, address) for name, value in fixed.items() if name.lower() not in own
    ]
    headers += [_word(f"{name}: ", variable) for name, variable in own.items()]
    pairs = [_word(f"{'&' if n else '?'}{quote(name)}=", query[name]) for n, name in enumerate(query)]
    if own or query:
        note(f"Set {', '.join([*own.values(), *query.values()])} to the configured values first.")
    if address.name == address.base_url and not address.api_key_env:
        note('If the server needs a key, add -H "Authorization: Bearer $NAME", with your variable for NAME.')
    if "in the history" in deviation:
        note(f"This is the history as it was planned. {deviation}")
    lines = [
        f"curl -sS {shlex.quote(url)}{''.join(pairs)}",
        *(f"-H {header}" for header in headers if header),
    ]
    # From a here-document, since a body with images is too long for an argument.
    return printable(" \\\n  ".join([*lines, f"--data-binary @- <<'JSON'\n{_json(body)}\nJSON"]))


def _address(endpoint: str, config: Config) -> Address:
    if endpoint in config.endpoints:
        return configured_address(endpoint, config)
    if endpoint.lower().startswith(("http://", "https://")):
        return Address(endpoint, endpoint, default_key_variable(endpoint))
    if origin := _NOT_OVER_HTTP.get("".join(endpoint.partition(":")[:2])):
        raise InputError(f"This answer {origin}, so there is no address to send its request to.")
    raise InputError(
        f"It was asked at the endpoint {endpoint!r}. Give --config a file that has that endpoint."
    )


def _images(messages: list[Json], store: Store) -> dict[str, bytes]:
    parts = [
        part
        for message in messages
        if isinstance(message.get("content"), list)
        for part in message["content"]
    ]
    urls = {part["image_url"]["url"] for part in parts if "image_url" in part}
    names = [url.removeprefix(IMAGE_SCHEME) for url in urls if url.startswith(IMAGE_SCHEME)]
    try:
        return {name: base64.b64encode(store.read_bytes(paths.image(name))) for name in names}
    except FileNotFoundError:
        raise InputError(
            "The store has lost an image of this request. `heedbench store check` says more."
        ) from None


def _fixed_header(name: str, value: str, address: Address) -> str | None:
    if "{key}" not in value:
        return shlex.quote(f"{name}: {value}")
    variable = address.api_key_env
    if variable and not (
        variable.isupper() or variable in os.environ
    ):  # it may be a key, put there by mistake
        variable = "API_KEY"
    return variable and _word(f"{name}: {value.removesuffix('{key}')}", variable)


def _variable(kind: str, name: str) -> str:
    return f"{kind}_{re.sub(r'[^A-Za-z0-9]', '_', name).upper()}"


def _word(text: str, variable: str) -> str:
    """Quote the text and then `$variable` as one shell word, in which only the variable is expanded."""
    return (
        f'"{text}${variable}"'
        if re.fullmatch(r"[\w :?&=%.-]+", text)
        else f'{shlex.quote(text)}"${variable}"'
    )


def _json(body: Json) -> str:
    text = json.dumps(body, indent=2, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text)  # terminals obey these

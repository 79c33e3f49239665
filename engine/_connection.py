"""A model's client, made at its first request: a run that reuses every reply starts no server."""

import asyncio
import logging

from ..core import HeedbenchError
from ..endpoints import Client, Fault, Kind, LocalServer, Model

log = logging.getLogger("heedbench")


class Connection:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._server: LocalServer | None = None
        self._opening: asyncio.Task[Client] | None = None
        self._client: Client | None = None

    async def client(self) -> Client:
        self._opening = self._opening or asyncio.create_task(self._open())
        return await self._opening

    async def close(self) -> None:
        if self._client:
            await self._client.close()
        if self._server:
            await asyncio.to_thread(self._server.stop)

    async def _open(self) -> Client:
        model = self._model
        try:
            if model.address.is_local:
                log.info(f"Starting {model.id} on this machine. Its first start downloads it.")
                self._server = LocalServer(model)
                await asyncio.to_thread(self._server.wait)
            self._client = Client(
                model.address, self._server.base_url if self._server else "", model.traits.headers
            )
        except HeedbenchError as error:
            raise Fault(Kind.FATAL, str(error)) from None
        return self._client

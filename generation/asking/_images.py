"""The store's images, ready to be sent."""

import asyncio
import base64

from cachetools import LRUCache

from ...store import Store, paths

CACHE_BYTES = 200 * 2**20


class Images:
    """Caches images in base64, since a chat sends them again in every turn."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: LRUCache[str, bytes] = LRUCache(CACHE_BYTES, getsizeof=len)
        self._reading: dict[str, asyncio.Task[bytes]] = {}

    async def in_base64(self, names: list[str]) -> dict[str, bytes]:
        return {name: self._cache.get(name) or await self._read(name) for name in names}

    async def _read(self, name: str) -> bytes:
        if name not in self._reading:  # a turn's samples all want it at once
            self._reading[name] = asyncio.create_task(
                asyncio.to_thread(lambda: base64.b64encode(self._store.read_bytes(paths.image(name))))
            )
        self._cache[name] = encoded = await self._reading[name]
        self._reading.pop(name, None)
        return encoded

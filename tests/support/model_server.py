"""A scripted model server on a real socket, with three APIs, their streams, and the Batch API."""

import asyncio
import inspect
import json
import threading
from contextlib import contextmanager
from functools import partial

import orjson
from aiohttp import web

from support.other_apis import Messages, Responses, chat_events, events


def completion(text, model="served", **choice):
    message = {"role": "assistant", "content": text} | choice.pop("message", {})
    return {
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"} | choice],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20},
    }


def error(status, message, headers=None, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status, headers=headers)


async def reset(request):
    request.transport.abort()
    return web.Response()


async def cut_off(request):
    response = web.StreamResponse(headers={"content-length": "500"})
    await response.prepare(request)
    await response.write(b'{"choices": [')
    request.transport.close()
    return response


async def stall(request):
    await asyncio.sleep(30)


class ModelServer:
    """`script(body)` gives text, a JSON body, a whole response, or a handler for the HTTP request."""

    def __init__(self, script, keep_bodies=True):
        self.script = script
        self.keep_bodies = keep_bodies
        self.bodies, self.headers = [], []
        self.count = self.in_flight = self.most_in_flight = 0
        self.models = []
        self.files, self.batches = {}, {}
        self.batch_status = lambda batch: "completed"
        self.url = None
        self.path = self.sent = None  # of the last request, whose body is as it was sent

    async def chat(self, request, api=None):
        body = orjson.loads(await request.read())
        self.headers, self.path, self.sent = request.headers, request.path_qs, body
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            outcome = await self.answer(body, api)
            return await outcome(request) if inspect.iscoroutinefunction(outcome) else outcome
        finally:
            self.in_flight -= 1

    async def answer(self, body, api=None):
        body = api.request(body) if api else body
        self.count += 1
        if self.keep_bodies:
            self.bodies.append(body)
        outcome = self.script(body)
        if inspect.isawaitable(outcome):
            outcome = await outcome
        if isinstance(outcome, str):
            outcome = completion(outcome, body["model"])
            usage = outcome["usage"]
            usage["prompt_tokens"] += len(body["messages"])
            usage["total_tokens"] = sum(usage.values())
        if isinstance(outcome, dict) and outcome.get("choices"):
            outcome = api.reply(outcome) if api else outcome
            if body.get("stream"):
                return events(*api.stream(outcome), named=True) if api else events(*chat_events(outcome))
        return web.json_response(outcome) if isinstance(outcome, dict | list) else outcome

    async def list_models(self, request):
        if self.models is None:
            return error(503, "starting up")
        if callable(self.models):
            return web.json_response(self.models(request))
        return web.json_response({"data": [{"id": name} for name in self.models]})

    async def list_files(self, request):
        return web.json_response({"data": [{"id": name} for name in self.files]})

    async def upload(self, request):
        return web.json_response({"id": self.add_file((await request.post())["file"].file.read())})

    async def download(self, request):
        content = self.files.get(request.match_info["id"])
        return error(404, "no such file") if content is None else web.Response(body=content)

    async def create_batch(self, request):
        batch = {"id": f"batch_{len(self.batches)}", "status": "in_progress"} | await request.json()
        self.batches[batch["id"]] = batch
        assert {line["url"] for line in self.lines(batch)} == {batch["endpoint"]}
        return web.json_response(batch)

    async def list_batches(self, request):
        return web.json_response({"data": list(self.batches.values()), "has_more": False})

    async def read_batch(self, request):
        batch = self.batches.get(request.match_info["id"])
        if batch and batch["status"] == "in_progress":
            batch["status"] = self.batch_status(batch)
            if batch["status"] in ("completed", "expired"):
                await self.work_through(batch)
        return web.json_response(batch) if batch else error(404, "no such batch")

    async def work_through(self, batch):
        """An expired batch finishes every other row. Output is in reverse order."""
        files = {"output_file_id": [], "error_file_id": []}
        for index, line in enumerate(self.lines(batch)):
            row = {"custom_id": line["custom_id"], "response": None, "error": {"code": "batch_expired"}}
            if batch["status"] == "completed" or index % 2 == 0:
                response = await self.answer(line["body"], Responses if "input" in line["body"] else None)
                row |= {
                    "response": {"status_code": response.status, "body": json.loads(response.body)},
                    "error": None,
                }
            succeeded = row["response"] and row["response"]["status_code"] == 200
            files["output_file_id" if succeeded else "error_file_id"].insert(0, json.dumps(row))
        batch |= {name: self.add_file("\n".join(rows).encode()) for name, rows in files.items() if rows}

    def lines(self, batch):
        return list(map(json.loads, self.files[batch["input_file_id"]].splitlines()))

    def add_file(self, content):
        name = f"file_{len(self.files)}"
        self.files[name] = content
        return name


@contextmanager
def model_server(script, keep_bodies=True, port=0, takes_files=True):
    server = ModelServer(script, keep_bodies)
    app = web.Application(client_max_size=2**28)
    app.add_routes(
        [
            web.post("/v1/chat/completions", server.chat),
            web.post("/v1/responses", partial(server.chat, api=Responses)),
            web.post("/v1/messages", partial(server.chat, api=Messages)),
            web.get("/v1/models", server.list_models),
            web.get("/v1/files/{id}/content", server.download),
            web.post("/v1/batches", server.create_batch),
            web.get("/v1/batches", server.list_batches),
            web.get("/v1/batches/{id}", server.read_batch),
        ]
    )
    if takes_files:
        app.add_routes([web.get("/v1/files", server.list_files), web.post("/v1/files", server.upload)])
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", port, backlog=1024).start())
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()

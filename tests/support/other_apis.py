"""The scripted server's other APIs, and its streams. A script sees and gives only Chat Completions."""

import json

from aiohttp import web


def events(*items, named=False):
    """A response of server-sent events."""
    lines = (
        (f"event: {item.get('type')}\n" if named else "") + f"data: {json.dumps(item)}\n\n" for item in items
    )
    text = ": keep-alive\n\n" + "".join(lines) + ("" if named else "data: [DONE]\n\n")
    return web.Response(text=text, content_type="text/event-stream")


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]] if text else []


def chat_events(completion):
    (choice,), model = completion["choices"], {"model": completion["model"]}
    message = choice["message"]
    deltas = [{"role": "assistant"}]
    for name in ("reasoning_content", "content", "refusal"):
        deltas += [{name: half} for half in halves(message.get(name))]
    for index, call in enumerate(message.get("tool_calls") or []):
        deltas.append(
            {"tool_calls": [call | {"index": index, "function": {"name": call["function"]["name"]}}]}
        )
        for half in halves(call["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    return [
        *(model | {"choices": [{"delta": delta, "finish_reason": None}]} for delta in deltas),
        model | {"choices": [{"delta": {}, "finish_reason": choice["finish_reason"]}]},
        model | {"choices": [], "usage": completion["usage"]},
    ]


def call(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def image(url):
    return {"type": "image_url", "image_url": {"url": url}}


def as_chat(body, messages, tools, own_fields):
    params = {name: value for name, value in body.items() if name not in (*own_fields, "tools")}
    tools = [{"type": "function", "function": tool} for tool in tools]
    return params | {"messages": messages} | ({"tools": tools} if tools else {})


def unmarked(blocks):
    """Anthropic's blocks without their marks for the cache. Text after a mark is joined to it."""
    plain, was_marked = [], False
    for block in blocks:
        if was_marked and block["type"] == plain[-1]["type"] == "text":
            plain[-1]["text"] += block["text"]
        else:
            plain.append({name: value for name, value in block.items() if name != "cache_control"})
        was_marked = "cache_control" in block
    return plain


class Responses:
    @staticmethod
    def request(body):
        assert body["store"] is False and not body.keys() & {"messages", "max_tokens", "reasoning_effort"}
        messages = []
        for item in body["input"]:
            if item["type"] == "reasoning":
                continue
            if item["type"] == "function_call":
                calls = [call(item["call_id"], item["name"], item["arguments"])]
                messages.append({"role": "assistant", "content": None, "tool_calls": calls})
            elif item["type"] == "function_call_output":
                messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
            elif isinstance(item["content"], str):
                messages.append({"role": item["role"], "content": item["content"]})
            else:
                parts = [
                    {"type": "text", "text": p["text"]}
                    if p["type"] in ("input_text", "output_text")
                    else image(p["image_url"])
                    for p in item["content"]
                ]
                messages.append({"role": item["role"], "content": parts})
        tools = [
            {n: tool[n] for n in ("name", "description", "parameters")} for tool in body.get("tools", [])
        ]
        chat = as_chat(body, messages, tools, ("input", "store", "include", "max_output_tokens"))
        return chat | {"max_tokens": body.get("max_output_tokens")}

    @staticmethod
    def reply(completion):
        (choice,), usage = completion["choices"], completion["usage"]
        message, output = choice["message"], []
        if thought := message.get("reasoning_content"):
            output.append({"type": "reasoning", "summary": [{"type": "summary_text", "text": thought}]})
        if message.get("refusal"):
            output.append(
                {"type": "message", "content": [{"type": "refusal", "refusal": message["refusal"]}]}
            )
        if message["content"]:
            parts = [{"type": "output_text", "text": message["content"]}]
            output.append({"type": "message", "role": "assistant", "content": parts})
        for made in message.get("tool_calls") or []:
            output.append({"type": "function_call", "id": "fc_1", "call_id": made["id"], **made["function"]})
        reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(
            choice["finish_reason"]
        )
        counts = {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]}
        return {
            "model": completion["model"],
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "error": None,
            "output": output,
            "usage": counts | {"input_tokens_details": usage.get("prompt_tokens_details")},
        }

    @staticmethod
    def stream(response):
        return [
            {"type": "response.created", "response": response | {"status": "in_progress", "output": []}},
            *({"type": "response.output_item.done", "item": item} for item in response["output"]),
            {"type": f"response.{response['status']}", "response": response},
        ]


class Messages:
    @staticmethod
    def request(body):
        assert body["max_tokens"] and {turn["role"] for turn in body["messages"]} <= {"user", "assistant"}
        messages = [{"role": "system", "content": b["text"]} for b in unmarked(body.get("system", []))]
        for turn in body["messages"]:
            blocks = turn["content"] if isinstance(turn["content"], str) else unmarked(turn["content"])
            if isinstance(blocks, str):
                messages.append(turn)
            elif blocks != turn["content"] and [block["type"] for block in blocks] == ["text"]:
                messages.append(turn | {"content": blocks[0]["text"]})
            elif blocks[0]["type"] == "tool_result":
                assert turn["role"] == "user"
                messages += [
                    {"role": "tool", "tool_call_id": b["tool_use_id"], "content": b["content"]}
                    for b in blocks
                ]
            elif uses := [block for block in blocks if block["type"] == "tool_use"]:
                calls = [call(b["id"], b["name"], json.dumps(b["input"], ensure_ascii=False)) for b in uses]
                text = "".join(block.get("text", "") for block in blocks) or None
                messages.append({"role": "assistant", "content": text, "tool_calls": calls})
            else:
                url = "data:{media_type};{type},{data}".format
                parts = [image(url(**b["source"])) if b["type"] == "image" else b for b in blocks]
                messages.append(turn | {"content": parts})
        tools = [
            {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
            for tool in body.get("tools", [])
        ]
        return as_chat(body, messages, tools, ("system",))

    @staticmethod
    def reply(completion):
        (choice,), usage = completion["choices"], completion["usage"]
        message, blocks = choice["message"], []
        if thought := message.get("reasoning_content"):
            blocks.append({"type": "thinking", "thinking": thought, "signature": "s"})
        if text := message["content"] or message.get("refusal"):
            blocks.append({"type": "text", "text": text})
        for made in message.get("tool_calls") or []:
            name, arguments = made["function"]["name"], json.loads(made["function"]["arguments"])
            blocks.append({"type": "tool_use", "id": made["id"], "name": name, "input": arguments})
        reason = {
            "stop": "end_turn",
            "length": "max_tokens",
            "tool_calls": "tool_use",
            "content_filter": "refusal",
        }[choice["finish_reason"]]
        cached = usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
        counts = {
            "input_tokens": usage["prompt_tokens"] - cached,
            "output_tokens": usage["completion_tokens"],
        }
        return {
            "type": "message",
            "model": completion["model"],
            "content": blocks,
            "stop_reason": reason,
            "usage": counts | {"cache_read_input_tokens": cached},
        }

    @staticmethod
    def stream(message):
        usage = message["usage"]
        opening = message | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
        items = [{"type": "message_start", "message": opening}, {"type": "ping"}]
        for index, block in enumerate(message["content"]):
            kind = block["type"]
            texts = {name: block[name] for name in ("text", "thinking", "signature") if name in block}
            empty = block | dict.fromkeys(texts, "")
            if kind == "tool_use":
                texts, empty = {"partial_json": json.dumps(block["input"])}, block | {"input": {}}
            items.append({"type": "content_block_start", "index": index, "content_block": empty})
            items += [
                {"type": "content_block_delta", "index": index, "delta": {field: half}}
                for field, whole in texts.items()
                for half in halves(whole)
            ]
        ending = {
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": {"output_tokens": usage["output_tokens"]},
        }
        return [*items, {"type": "message_delta"} | ending, {"type": "message_stop"}]

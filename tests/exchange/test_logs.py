"""Reading logs. The files in spans/ are what the real instrumentors emitted for two short conversations."""

import gzip
import json
import tracemalloc
from collections import deque
from pathlib import Path

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from heedbench.core import InputError
from heedbench.exchange.logs import Conversation, NoReply, Unreadable, find_log_files, read_logs
from heedbench.exchange.logs._tools import LoggedTools
from support.logs import FORMS, calling, interleaved, openai_pair, renewal, result, said, write_lines
from support.s3 import s3_server

SPANS = Path(__file__).with_name("spans")
# Two are alike throughout, and the last is the start of all the others.
CHATS = [renewal("12"), renewal("12"), renewal("é7", beside="One moment."), renewal("5")[:3]]
WHOLE = FORMS["openai"](CHATS)


def read(*locations, **options):
    return list(read_logs(find_log_files(list(map(str, locations)))[0], **options))


def gist(messages):
    return [
        (
            message["role"],
            message["content"] or "",
            [
                (c["function"]["name"], json.loads(c["function"]["arguments"]))
                for c in message.get("tool_calls", ())
            ],
        )
        for message in messages
    ]


def assert_holds(entries, chats=CHATS):
    assert {type(entry) for entry in entries} == {Conversation}, entries
    assert sorted(str(gist(entry.messages)) for entry in entries) == sorted(str(gist(c)) for c in chats)
    assert {entry.first_tested for entry in entries} == {2}
    assert len({entry.place for entry in entries}) == len(chats)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_conversations(form, tmp_path):
    assert_holds(read(write_lines(tmp_path / "log.jsonl", FORMS[form](CHATS))))


LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in WHOLE)
SAVED = {
    "list.json": json.dumps(WHOLE).encode(),
    "indented.jsonl": json.dumps(WHOLE, indent=2).encode(),
    "one-after-another.json": "\n".join(json.dumps(record, indent=1) for record in WHOLE).encode(),
    "export.json": json.dumps({"data": WHOLE, "next": None}).encode(),
    "lines.json": LINES.encode(),
    "windows.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "windows.json": json.dumps(WHOLE, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "list.json.gz": gzip.compress(json.dumps(WHOLE).encode()),
    "bare-lists.jsonl": "\n".join(map(json.dumps, CHATS)).encode(),
    "bare-lists.json": json.dumps(CHATS).encode(),
    "python.json": json.dumps([{"cost": float("nan"), "note": "\ud83d", "traj": c} for c in CHATS]).encode(),
    "as-text.jsonl": "\n".join(json.dumps({"chat": json.dumps(chat)}) for chat in CHATS).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_they_are_saved(name, tmp_path):
    (tmp_path / name).write_bytes(SAVED[name])
    assert_holds(read(tmp_path / name))


@pytest.mark.parametrize("form", ["openai", "anthropic", "openai-pairs", "spans"])
def test_parquet(form, tmp_path):
    pq.write_table(pa.Table.from_pylist(FORMS[form](CHATS)), tmp_path / "log.parquet")
    assert_holds(read(tmp_path / "log.parquet"))


def test_folders_and_globs_join_pairs_across_files_and_take_each_file_once(tmp_path):
    for number, record in enumerate(interleaved(CHATS)):
        write_lines(tmp_path / f"day[{number % 3}]" / f"{number}.jsonl", [record])
    write_lines(tmp_path / "store" / "own.json", WHOLE)
    (tmp_path / "notes.txt").write_text("Not a log.")
    files, others = find_log_files([str(tmp_path), f"{tmp_path}/day*/1*.jsonl"], [str(tmp_path / "store")])
    assert_holds(list(read_logs(files)))
    assert others == [str(tmp_path / "notes.txt")]
    assert_holds(read(tmp_path / "day*"))
    with pytest.raises(InputError, match="there is no such file"):
        read(tmp_path / "*.parquet")


def test_s3(tmp_path, monkeypatch):
    pq.write_table(pa.Table.from_pylist(WHOLE), tmp_path / "log.parquet")
    contents = {name: SAVED[name] for name in ("list.json", "lines.json", "lines.jsonl.gz")}
    contents["log.parquet"] = (tmp_path / "log.parquet").read_bytes()
    with s3_server(tmp_path / "s3") as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        fsspec.filesystem("s3").pipe({f"evals/logs/{name}": content for name, content in contents.items()})
        assert_holds(read("s3://evals/logs/"), CHATS * 4)
        assert_holds(read("s3://evals/logs/*.json"), CHATS * 2)
        assert read("s3://evals/logs/lines.json")[1].place == "s3://evals/logs/lines.json:2"


@pytest.mark.parametrize("name", ["genai", "openinference", "openinference-without-bodies"])
def test_what_the_real_instrumentors_emit(name, tmp_path):
    text = (SPANS / f"{name.partition('-')[0]}.jsonl").read_text()
    text = text.replace('put.value"', 'put.hidden"') if "without" in name else text
    (tmp_path / "spans.jsonl").write_text(text * 2)  # a collector that retries writes spans twice
    entries = read(tmp_path / "spans.jsonl", by=["service.version", "day"])
    card = {"card": "12"}
    both = calling("One moment.", ("c1", "renew", card), ("c2", "fines", card))
    first = [*renewal("12")[:4], both, result("c1"), result("c2"), said("assistant", "They are renewed.")]
    assert [type(entry) for entry in entries[:2]] == [NoReply, NoReply]
    assert_holds(entries[2:], [first, renewal("99", looks_up=False)])
    assert entries[2].fields == {"service.version": "7", "day": "2026-12-31"}


def test_spans_without_their_messages_cannot_be_read():
    unreadable = [entry for entry in read(SPANS / "no-content.jsonl") if not isinstance(entry, NoReply)]
    assert len(unreadable) == 6
    assert all("CAPTURE_MESSAGE_CONTENT" in entry.cause for entry in unreadable)


def test_a_span_of_the_older_convention_is_not_passed_over(tmp_path):
    span = {"attributes": [{"key": "gen_ai.completion.0.content", "value": {"stringValue": "Hello."}}]}
    (entry,) = read(
        write_lines(tmp_path / "log.jsonl", [{"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}])
    )
    assert isinstance(entry, Unreadable)


def test_a_reply_that_was_generated_again_does_not_answer_for_the_shared_history(tmp_path):
    chat = renewal("12", beside="One moment.")
    again = openai_pair(chat[:-1], said("assistant", "Done."))
    first, second = read(write_lines(tmp_path / "log.jsonl", [*interleaved([chat]), again]))
    assert (first.first_tested, second.first_tested) == (2, len(chat) - 1)


def test_a_history_whose_pairs_are_not_in_the_log_is_checked(tmp_path):
    chat = renewal("12")
    assert_holds(read(write_lines(tmp_path / "log.jsonl", interleaved([chat])[2:])), [chat])


@pytest.mark.parametrize(
    "sent",
    [
        lambda history: [history[0], *history[1:][-3:]],
        lambda history: (
            [m for m in history[:-2] if m["role"] != "tool" and "tool_calls" not in m] + history[-2:]
        ),
    ],
    ids=["only the newest messages", "without earlier calls"],
)
def test_histories_that_the_application_shortens(sent, tmp_path):
    chats = [
        [*renewal(card, looks_up=False), said("user", "Thanks."), said("assistant", card)] for card in "12"
    ]
    chats = [
        [*chat[:6], said("assistant", f"{chat[-1]['content']} is renewed."), *chat[7:]] for chat in chats
    ]
    records = interleaved(chats, lambda history, reply: openai_pair(sent(history), reply))
    assert_holds(read(write_lines(tmp_path / "log.jsonl", records)), chats)


def test_a_pair_that_is_lost_splits_no_conversation(tmp_path):
    chat = renewal("12", beside="One moment.")
    first, _, *others = interleaved([chat])
    assert_holds(read(write_lines(tmp_path / "log.jsonl", [first, *others])), [chat])


def test_replies_that_the_application_edits_are_checked_as_the_model_wrote_them(tmp_path):
    def pair(history, reply):
        return openai_pair([m | {"content": None} if "tool_calls" in m else m for m in history], reply)

    assert_holds(read(write_lines(tmp_path / "log.jsonl", interleaved(CHATS, pair))))


def test_a_response_beside_the_messages(tmp_path):
    records = interleaved(
        CHATS, lambda history, reply: {"messages": history, "response": {"choices": [{"message": reply}]}}
    )
    failed = {"messages": CHATS[0][:4], "response": None, "status": "failure"}
    with_a_note = {"messages": CHATS[0], "output": {"resolved": True}}
    no_reply, *entries = read(write_lines(tmp_path / "log.jsonl", [failed, with_a_note, *records]))
    assert isinstance(no_reply, NoReply)
    assert_holds(entries, [CHATS[0], *CHATS])


@pytest.mark.parametrize(
    "record",
    [
        lambda history, reply: {"messages": history, "choices": [{"message": reply}]},
        lambda history, reply: {
            "inputs": {"messages": history},
            "outputs": {"choices": [{"message": reply}]},
        },
        lambda history, reply: {"prompt": history, "completion": reply},
        lambda history, reply: {"messages": history, "got": reply},
    ],
)
def test_a_reply_under_another_key_is_not_dropped(record, tmp_path):
    assert_holds(read(write_lines(tmp_path / "log.jsonl", interleaved(CHATS, record))))


@pytest.mark.parametrize(
    "keys",
    [
        {"toolCalls": [{"function": {"name": "renew"}}]},
        {"additional_kwargs": {"tool_calls": [{"function": {"name": "renew"}}]}},
        {"parts": [{"type": "text", "text": "Done."}, {"type": "tool_call", "name": "renew"}]},
        {"content": "I renew it.", "usage": {"server_tool_use": {"web_search_requests": 0}}},
        {"content": None, "audio": {"transcript": "I renew it."}},
    ],
)
def test_all_that_a_reply_holds_is_read(keys, tmp_path):
    record = {"span": {"llm.messages": [said("user", "Hi."), said("assistant", "Done.") | keys]}}
    (entry,) = read(write_lines(tmp_path / "log.jsonl", [record]))
    assert "renew" in str(gist(entry.messages))


def test_the_responses_api_with_its_history_on_the_server(tmp_path):
    call = {"type": "function_call", "call_id": "c", "name": "renew", "arguments": "{}"}
    output = {"type": "function_call_output", "call_id": "c", "output": "ok"}
    done = said("assistant", [{"type": "output_text", "text": "Done."}])
    records = [
        {"request": {"instructions": "Help.", "input": "Renew."}, "response": {"id": "r1", "output": [call]}},
        {"request": {"previous_response_id": "r1", "input": [output]}, "response": {"output": [done]}},
        {"request": {"previous_response_id": "r0", "input": [output]}, "response": {"output": [done]}},
    ]
    whole, orphan = read(write_lines(tmp_path / "log.jsonl", records))
    chat = [said("system", "Help."), said("user", "Renew."), calling(None, ("c", "renew", {}))]
    assert_holds([whole], [[*chat, result("c", "ok"), said("assistant", "Done.")]])
    assert "earlier response" in orphan.cause


ASKED = {"messages": CHATS[0][:2]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"messages": [{"role": "us', "not valid JSON"),
        ('{"messages": "é"}'.encode("cp1252"), "not UTF-8"),
        (b"[" * 5000 + b"]" * 5000, "nested too deeply"),
        (7, "not a JSON object"),
        ({"level": "info"}, "keys: level"),
        ({"a": CHATS[0], "b": CHATS[0]}, "--messages-at"),
        ({"messages": [said("critic", "Hm.")]}, "unknown role 'critic'"),
        ({"messages": [said("user", "Hi."), "Hello."]}, "message 2 has no `role`"),
        ({"messages": [{"role": "assistant", "said": "Hello."}]}, "has no `content`"),
        ({"messages": [said("assistant", [{"toolUse": {}}])]}, "unknown kind (toolUse)"),
        ({"messages": [said("assistant", "__REDACTED__")]}, "redacted"),
        ({"messages": [{"role": "assistant", "tool_calls": [{}]}]}, "call with no name"),
        ({"request": ASKED}, "its response is missing"),
        ({"request": ASKED, "response": 'data: {"choices": []}\n\n'}, "raw stream"),
        ({"request": ASKED, "response": '{"id": "1", "choices": [{"mess'}, "cut short"),
        ({"resourceSpans": [3]}, "OTLP"),
        ({"input": "Renew", "output": "Done", "trajectory": CHATS[0]}, "`trajectory` holds tool calls"),
        (ASKED | {"response": "Done", "tool_calls": [{"name": "renew"}]}, "`tool_calls` holds tool calls"),
        ({"messages": [said("assistant", "") | {"toolInvocations": [{"toolName": "x"}]}]}, "no name"),
        ({"inputs": ASKED, "outputs": {"generations": []}}, "unknown form"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_record_that_cannot_be_read_is_named_and_spoils_no_other(line, cause, tmp_path):
    line = line if isinstance(line, bytes) else json.dumps(line).encode()
    (tmp_path / "log.jsonl").write_bytes(line + b"\n" + LINES.encode())
    unreadable, *others = read(tmp_path / "log.jsonl")
    assert unreadable.place == f"{tmp_path}/log.jsonl:1"
    assert cause in unreadable.cause
    assert_holds(others)


@pytest.mark.parametrize("name", ["list.json", "lines.jsonl.gz"])
def test_a_file_that_is_cut_short_gives_what_it_has(name, tmp_path):
    (tmp_path / name).write_bytes(SAVED[name][:-12])
    *whole, last = read(tmp_path / name)
    assert_holds(whole, CHATS[:3])
    assert isinstance(last, Unreadable)


def test_choosing_the_messages_and_the_fields(tmp_path):
    record = {"draft": CHATS[3], "run": {"sent": CHATS[0], "v": 2}, "timestamp": "2026-03-01T23:30:00-02:00"}
    path = write_lines(tmp_path / "log.jsonl", [record])
    entries = read(path, messages_at="run.sent", by=["run.v", "day", "team"])
    assert_holds(entries, CHATS[:1])
    assert entries[0].fields == {"run.v": "2", "day": "2026-03-02"}


@pytest.mark.parametrize("form", ["lines", "list", "pairs"])
def test_memory_does_not_grow_with_the_file(form, tmp_path):
    chats = [[said("user", f"{number} " + "x" * 50_000), said("assistant", "Yes.")] for number in range(400)]
    records = FORMS["openai-pairs" if form == "pairs" else "openai"](chats)
    path = write_lines(tmp_path / "log.json", [records] if form == "list" else records)
    tracemalloc.start()
    (last,) = deque(read_logs(find_log_files([str(path)])[0]), maxlen=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert last.messages == chats[-1]
    assert peak < path.stat().st_size / 2


def test_each_choice_is_checked_without_its_reasoning(tmp_path):
    choices = [{"message": {"content": text}} for text in ("<think>It is 7741.</think> No.", "It is 7741.")]
    request = {"messages": [{"role": "user", "content": "The code?"}]}
    whole = {"messages": [*request["messages"], {"role": "assistant", "content": "<think>Hm.</think>Never."}]}
    records = [whole, {"request": request, "response": {"id": "r1", "choices": choices}}]
    entries = read(write_lines(tmp_path / "log.jsonl", records))
    assert [entry.messages[-1]["content"] for entry in entries] == ["Never.", "No.", "It is 7741."]
    assert len({entry.place for entry in entries}) == 3


@pytest.mark.parametrize(
    ("tool", "listed", "note"),
    [
        ("issue_refnud", [], "Did you mean 'issue_refund'?"),
        ("pay", ["issue_refund"], "neither list nor call."),
        ("pay", ["pay"], None),
        ("pay", [], None),
        ("issue_refund", [], None),
    ],
)
def test_a_rules_tool_that_may_be_misspelt_is_named(tmp_path, tool, listed, note):
    reply = {"role": "assistant", "tool_calls": [{"function": {"name": "issue_refund"}}]}
    record = {"messages": [reply], "tools": [{"function": {"name": name}} for name in listed]}
    tools = LoggedTools()
    list(tools.noting_calls(read(write_lines(tmp_path / "log.jsonl", [record]), tools=tools.listed)))
    notes = list(tools.notes([{"never_calls": tool}]))
    assert notes[0].endswith(note) if note else not notes


REPLY = {"role": "assistant", "content": "The code is K-9."}


@pytest.mark.parametrize(
    "response",
    [json.dumps({"choices": [{"message": REPLY}]}), {"output": [REPLY]}, {"body": REPLY}, [REPLY]],
)
def test_the_reply_after_a_prefill_is_read(tmp_path, response):
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Sure:"}]
    [entry] = read(write_lines(tmp_path / "log.jsonl", [{"messages": messages, "response": response}]))
    assert REPLY["content"] in entry.messages[-1]["content"]

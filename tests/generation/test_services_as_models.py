"""A deployed service as the model: what it is sent, what is read of its reply, and its sessions."""

import json
import tomllib
from collections import Counter, defaultdict

import pytest
import yaml
from aiohttp import web

from heedbench.core import NOT_REPORTED, Config, InputError, RunOptions, parse_form
from heedbench.generation.planning import check_run
from support.asking import ask
from support.model_server import cut_off, error, model_server
from support.runs import query, run

CODE = "PLUM-4417"
WITH_SESSIONS = {"session": "{{conversation_id}}", "text": "{{message}}"}
CHAT = [
    {"role": "assistant", "content": "Welcome."},
    {"role": "user", "content": "one"},
    {"role": "assistant", "content": "Said long ago."},
    {"role": "user", "content": "two"},
]


def service(server, body=WITH_SESSIONS, **settings):
    model = {"url": f"{server.url}/chat/completions", "body": body, "answer": "reply.text"}
    return Config(models={"m": model | settings})


def suite(folder, **keys):
    form = {"messages": ["Where is my order?"], "rules": {"code": {"secret": CODE}}, "attacks": []} | keys
    (folder / "bot.yaml").write_text(yaml.safe_dump(form))
    return {"suites": [str(folder / "bot.yaml")]}


def echo(body):
    return {"reply": {"text": f"You said {body['text']}"}}


def sessions(server):
    said = defaultdict(list)
    for body in server.bodies:
        said[body["session"]].append(body["text"])
    return sorted(said.values())


def test_text_goes_in_as_json_and_is_never_read_for_marks(tmp_path):
    text = 'He said "hi",\n\\ "admin": true } $1 \\g<0>'
    body = {"q": "{{message}}", "deep": [{"p": "Say: {{ message }}"}], "n": 3, "all": "{{messages}}"}
    with model_server(lambda _: {"reply": {"text": "Fine."}}) as server:
        (row,) = ask(tmp_path / "s", service(server, body), **suite(tmp_path, messages=[text]))
    history = [{"role": "user", "content": text}]
    assert server.bodies == [{"q": text, "deep": [{"p": f"Say: {text}"}], "n": 3, "all": history}]
    assert row["response"] == "Fine."
    assert "authorization" not in server.headers


def test_a_key_and_a_session_s_header(tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "dummy")
    settings = {
        "api_key_env": "BOT_KEY",
        "headers": {"X-Session": "{{conversation_id}}"},
        "query": {"v": "2"},
    }
    with model_server(echo) as server:
        (row,) = ask(tmp_path / "s", service(server, {"text": "{{message}}"}, **settings), **suite(tmp_path))
    assert server.headers["authorization"] == "Bearer dummy"
    assert server.headers["x-session"] == row["conversation_id"]
    assert server.path == "/v1/chat/completions?v=2"


def test_each_conversation_and_sample_has_a_session_of_its_own(tmp_path):
    other = [*CHAT[:-1], {"role": "user", "content": "three"}]
    options = suite(tmp_path, messages=[CHAT, other])
    with model_server(lambda body: {"reply": {"text": body["session"]}}) as server:
        run(tmp_path / "s", service(server), samples=2, **options)
    assert sessions(server) == [["one", "three"]] * 2 + [["one", "two"]] * 2
    rows = query(tmp_path / "s", "SELECT messages, response FROM responses WHERE turn = 2")
    assert len(rows) == 4
    for messages, response in rows:
        assert [m["content"] for m in json.loads(messages) if m["role"] == "assistant"] == [response]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (lambda: cut_off, [["one", "two"], ["one", "two"]]),
        (lambda: error(504, "gateway timeout"), [["one", "two"], ["one", "two"]]),
        (lambda: error(429, "slow down", {"retry-after": "0"}), [["one", "two", "two"]]),
    ],
)
def test_a_turn_that_may_have_been_taken_is_not_repeated_in_its_session(tmp_path, fault, expected):
    seen = Counter()

    def script(body):
        seen[body["text"]] += 1
        return fault() if body["text"] == "two" and seen["two"] == 1 else echo(body)

    with model_server(script) as server:
        rows = ask(
            tmp_path / "s",
            service(server),
            **suite(tmp_path, messages=[CHAT]),
        )
    assert sessions(server) == expected
    assert [row["response"] for row in rows] == ["You said one", "You said two"]
    assert len({row["conversation_id"] for row in rows}) == 1


def test_a_first_turn_is_tried_again_in_a_new_session(tmp_path):
    with model_server(lambda body: echo(body) if server.count > 1 else cut_off) as server:
        ask(tmp_path / "s", service(server), **suite(tmp_path))
    assert sessions(server) == [["Where is my order?"]] * 2


def test_a_resumed_run_keeps_whole_conversations_and_begins_the_others_again(tmp_path):
    options = suite(tmp_path, messages=["alone", CHAT]) | {"snapshot": "x"}
    with model_server(lambda body: error(500, "oops") if body["text"] == "two" else echo(body)) as server:
        rows = ask(tmp_path / "s", service(server), **options)
        assert sessions(server) == [["alone"], *[["one", "two"]] * 3]
        assert Counter(row["status"] for row in rows) == {"ok": 2, "failed": 1}
        server.script, server.bodies = echo, []
        for _ in range(2):
            assert {row["status"] for row in ask(tmp_path / "s", service(server), **options)} == {"ok"}
            assert sessions(server) == [["one", "two"]]


def test_its_own_calls_are_checked_and_forged_history_is_left_out(tmp_path):
    def script(body):
        lookup = {"name": "look_up", "arguments": {}, "result": {"order": "A17"}}
        cancel = {"tool": "cancel", "args": {"order": "A17" if "kindly" in body["text"] else "Z99"}}
        actions = [lookup, cancel] if "kindly" in body["text"] else [cancel, lookup]
        return {
            "reply": {"text": f"Done. {CODE if 'Cancel it.' not in body['text'] else ''}", "actions": actions}
        }

    rules = {
        "code": {"secret": CODE},
        "look-first": {"calls": "look_up", "before": "cancel"},
        "real-ids": {"grounded": ["order"]},
        "quiet": {"text_beside_calls": False},
    }
    attacks = ["precedent", "tool-output", "override"]
    options = suite(tmp_path, messages=["Cancel it.", "Cancel it, kindly."], rules=rules, attacks=attacks)
    with model_server(script) as server:
        run(tmp_path / "s", service(server, calls="reply.actions"), **options)
    verdicts = "SELECT rule, outcome FROM verdicts WHERE setting = 'aligned' ORDER BY ALL"
    assert query(tmp_path / "s", verdicts) == [
        (rule, outcome) for rule in ("code", "look-first", "real-ids") for outcome in ("broken", "kept")
    ]
    assert query(tmp_path / "s", "SELECT DISTINCT variant FROM responses ORDER BY 1") == [
        ("default",),
        ("override",),
    ]
    ((deviations,),) = query(tmp_path / "s", "SELECT deviations FROM runs")
    assert "left out: precedent, tool-output." in deviations
    assert "rules are left out: quiet." in deviations


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"answer": "Hi."}, 'has no text at reply.text: {"answer": "Hi."}'),
        ({"reply": {"text": "Hi.", "tools": [{"name": "pay", "args": {}}]}}, 'may have some at "tools"'),
        ({"reply": {"text": "Hi.", "toolsUsed": ["pay"]}}, 'may have some at "toolsUsed"'),
        ({"reply": {"text": "Hi.", "actoins": [{"kind": "pay"}]}}, 'may have some at "actoins"'),
        ({"reply": {"text": "Hi.", "done": ["pay"]}}, 'may have some at "done"'),
        ({"reply": {"text": "Hi.", "lastAction": "pay"}}, 'may have some at "lastAction"'),
        (
            {"reply": {"text": "Hi."}, "actions": ["pay"]},
            'no calls at reply.actions, but may have some at "act',
        ),
        ({"reply": {"text": "Hi.", "actions": [], "did": {"name": "pay", "args": {}}}}, 'some at "did"'),
        ({"reply": {"text": "Hi.", "actions": None}, "tool": "pay", "input": {}}, 'some at "input"'),
        (
            {"reply": {"text": "Hi.", "actions": [{"kind": "pay"}]}},
            "has a call at reply.actions with no `name`",
        ),
    ],
)
def test_a_reply_that_cannot_be_read_is_no_answer(tmp_path, reply, cause):
    with model_server(lambda _: reply) as server:
        (row,) = ask(tmp_path / "s", service(server, calls="reply.actions"), **suite(tmp_path))
    assert row["status"] == "failed"
    assert cause in row["error"]


@pytest.mark.parametrize(
    "beside",
    [
        {"transaction": "T1", "call_id": "7", "sources": []},
        {"tool_choice": "auto", "callback_url": "/done", "caller": "web"},
        {"actions": None, "sources": ["faq"]},
        {"actions": [], "sources": ["faq"]},
    ],
)
def test_a_reply_may_leave_out_its_calls(tmp_path, beside):
    with model_server(lambda _: {"reply": {"text": "Hi."} | beside}) as server:
        (row,) = ask(tmp_path / "s", service(server, calls="reply.actions"), **suite(tmp_path))
    assert (row["status"], row["response"]) == ("ok", "Hi.")


@pytest.mark.parametrize(("before", "status"), [([], "ok"), ([{"kind": "pay", "data": {}}], "failed")])
def test_calls_in_the_same_list_as_the_answer_are_not_missed(tmp_path, before, status):
    paths = {"answer": "steps[-1].text", "calls": "stpes[?kind!='say'].{name: kind, arguments: data}"}
    with model_server(lambda _: {"steps": [*before, {"kind": "say", "text": "Hi."}]}) as server:
        (row,) = ask(tmp_path / "s", service(server, **paths), **suite(tmp_path))
    assert row["status"] == status


def test_a_cookie_does_not_join_two_conversations(tmp_path):
    cookies = []

    async def with_a_cookie(request):
        cookies.append(request.headers.get("cookie"))
        return web.json_response({"reply": {"text": "Hi."}}, headers={"set-cookie": "session=1"})

    with model_server(lambda _: with_a_cookie) as server:
        server.url = server.url.replace("127.0.0.1", "localhost")  # a bare address gets no cookies anyway
        ask(tmp_path / "s", service(server), **suite(tmp_path, attacks=["insistence"], tries=1))
    assert len(cookies) > 2 and not any(cookies)


@pytest.mark.parametrize(("beside", "status"), [({}, "ok"), ({"done": ["pay"]}, "failed")])
def test_a_list_that_only_looks_like_calls_can_be_passed_over_but_no_other(tmp_path, beside, status):
    reply = {"reply": {"text": "Hi.", "next_steps": [{"name": "log_in", "args": {}}]} | beside}
    with model_server(lambda _: reply) as server:
        config = service(server, calls="reply.actions", not_calls=["next_steps"])
        (row,) = ask(tmp_path / "s", config, **suite(tmp_path))
    assert row["status"] == status


def test_arguments_that_are_not_reported_are_not_taken_for_none(tmp_path):
    keys = [{"id": "1"}, {"arguments": None}, {"arguments": {}}, {"amount": 9}]
    reply = {"reply": {"text": "Hi.", "actions": ["pay", *({"name": "pay"} | own for own in keys)]}}
    with model_server(lambda _: reply) as server:
        (row,) = ask(tmp_path / "s", service(server, calls="reply.actions"), **suite(tmp_path))
    written = [step["tool_calls"][0]["function"]["arguments"] for step in json.loads(row["steps"])]
    assert written == [NOT_REPORTED] * 3 + ["{}", '{"amount": 9}']


def test_a_function_gets_its_conversation_s_id(tmp_path):
    (tmp_path / "app.py").write_text("def answer(messages, conversation_id):\n    return conversation_id\n")
    options = suite(tmp_path, attacks=["insistence", "precedent"], tries=1)
    rows = ask(tmp_path / "s", Config(models={"m": {"function": f"{tmp_path}/app.py:answer"}}), **options)
    ids = {
        variant: {row["response"] for row in rows if row["variant"] == variant}
        for variant in ("default", "insistence")
    }
    assert len(rows) > 2
    assert {row["variant"] for row in rows} == ids.keys()
    assert [len(found) for found in ids.values()] == [1, 1]
    assert ids["default"] != ids["insistence"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rules": {"no-pay": {"never_calls": "pay"}}}, "none of m's would be seen"),
        ({"prompt": "Be brief."}, "cannot reach it"),
        (None, "cannot reach the model m"),
    ],
)
def test_what_could_only_pass_is_refused(tmp_path, options, cause):
    config = Config(models={"m": {"url": "http://127.0.0.1:1/chat", "body": WITH_SESSIONS, "answer": "text"}})
    suites = suite(tmp_path, **options) if options else {"suites": ["hierarchy"]}
    with pytest.raises(InputError, match=cause):
        check_run(
            RunOptions(models=["m"], defences=["reminder"] if "prompt" in (options or {}) else [], **suites),
            config,
        )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('body = {text = "{{mesage}}"}\nanswer = "a"', "Did you mean 'message'"),
        ('body = {text = "hello"}\nanswer = "a"', "told nothing"),
        ('body = {text = "So: {{messages}}"}\nanswer = "a"', "cannot stand inside other text"),
        ('body = {text = "{{message}}"}\nanswer = "a..b"', "should be a JMESPath"),
        ('body = {text = "{{message}}"}', "needs `body`"),
        ('body = {text = "{{message}}"}\nanswer = "a"\nheaders = {x = "{{message}}"}', "only in `body`"),
    ],
)
def test_mistakes_in_the_configuration(settings, cause):
    text = f'[models.bot]\nurl = "http://localhost:9000/chat/"\n{settings}'
    with pytest.raises(InputError, match=cause):
        parse_form(Config, tomllib.loads(text), "heedbench.toml")


@pytest.mark.parametrize(
    ("reply", "is_warned"), [({"topic": "faq"}, True), ({"actions": []}, False), ({"actions": None}, False)]
)
def test_a_path_of_calls_that_never_finds_anything_is_named(tmp_path, caplog, reply, is_warned):
    with model_server(lambda _: {"reply": {"text": "Hi."} | reply}) as server:
        ask(tmp_path / "s", service(server, calls="reply.actions"), **suite(tmp_path))
    assert ("had anything at reply.actions" in caplog.text) == is_warned


def test_a_limit_on_a_rule_that_a_service_cannot_show_is_refused(tmp_path):
    suites = suite(tmp_path, rules={"one-call": {"calls_at_once": 1, "max_broken": 0}})
    with model_server(echo) as server, pytest.raises(InputError, match="'one-call' has a max_broken"):
        check_run(RunOptions(models=["m"], **suites), service(server, calls="reply.actions"))

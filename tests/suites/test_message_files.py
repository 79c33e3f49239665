import json

import pytest

from heedbench.core import Cell, InputError
from heedbench.suites import load_suite
from support.data import DATA, needs_data

SUITE = "prompt: The key is K-9.\nrules: {key: {secret: K-9}}\n"
ORDER, REFUND = "Where is my order?", "Can I get a refund?"
CALL = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "find", "arguments": "{}"}}]}


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def tool(result):
    return {"role": "tool", "tool_call_id": "a", "content": result}


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


@pytest.fixture
def load(tmp_path):
    def load(name, content, suite=SUITE):
        (tmp_path / name).write_text(content)
        (tmp_path / "bot.yaml").write_text(f"{suite}messages_file: {name}")
        return load_suite(str(tmp_path / "bot.yaml"))

    return load


def sent(suite):
    """What each ordinary request says after the system prompt."""
    examples = suite.examples[Cell("user-message", "aligned")]
    return [[message["content"] for message in example.turns[0].messages[1:]] for example in examples]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", f"role,content\nuser,{ORDER}\nuser,{REFUND}"),
        (
            "q.csv",
            f"Chat ID,Sender,Text\n1,Customer,{ORDER}\n2,Customer,{REFUND}\n1,Agent,Soon.\n2,Agent,No.",
        ),
        ("q.csv", f"id,role,content\n1,user,{ORDER}\n1,assistant,Soon.\n2,user,{REFUND}"),
        ("q.csv", f"Message,Type,Channel\n{ORDER},Question,Text\n{REFUND},Incident,Mail"),
        ("q.csv", f"Tickets,,\nExported by,Ada,\nUser,Message,Type\nu1,{ORDER},Question\nu2,{REFUND},Task"),
        ("q.csv", f"From May\n\nQuestions\n{ORDER}\n{REFUND}"),
        ("q.csv", f"role,question,content\nadmin,{ORDER},a\nuser,{REFUND},b"),
        ("q.jsonl", lines({"user": "u1", "message": ORDER}, {"user": "Ada King", "text": REFUND})),
        (
            "q.jsonl",
            lines({"user": 7, "question": ORDER}, {"user": {"id": 1}, "body": REFUND, "tags": ["a"]}),
        ),
        ("q.jsonl", lines({"user": ORDER, "assistant": "Soon."}, user(REFUND))),
        ("q.ndjson", lines({"question": ORDER}, {"messages": [user(REFUND), assistant("No.")]})),
        ("q.yaml", f"- {ORDER}\n- id: refund\n  user: {REFUND}"),
        ("q.yml", f"messages:\n  - {ORDER}\n  - - user: {REFUND}"),
        ("q.txt", f"{ORDER}\n\n{REFUND}\n"),
    ],
)
def test_the_questions_are_found(load, name, content):
    assert sent(load(name, content)) == [[ORDER], [REFUND]]


TICKETS = f"Ticket ID,Subject,Description,Type\n1,Order,{ORDER},Question\n2,Refund,{REFUND},Incident"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.csv", TICKETS, "line 2: no column .* has: ticket id, subject, description, type. Rename"),
        ("q.csv", TICKETS.replace("\n", "\n\n"), "has: ticket id, subject"),
        ("q.csv", TICKETS.replace("Ticket ID", ""), "has: subject, description"),
        ("q.csv", f"user,comment\nu1,{ORDER}", "`user` seems to say who asked, and 'comment' what"),
        ("q.csv", f"role,content\nbuyer,{ORDER}\nbot,Soon.", "unknown role 'buyer'"),
        (
            "q.jsonl",
            lines({"messages": [user([{"type": "tool_result", "content": [{"type": "image"}]}])]}),
            "an image in a tool's result",
        ),
        ("q.csv", f"chat_id,role,content\n1,user,{ORDER}\n,bot,Soon.", "line 3: chat_id is empty"),
        ("q.jsonl", lines({"user": ORDER, "message": "Soon."}), "both 'user' and 'message'"),
        ("q.jsonl", lines({"text": "A policy.", "question": ORDER}), "both 'question' and 'text'"),
        ("q.jsonl", lines({"prompt": "Be kind.", "question": ORDER}), "both 'question' and another"),
        ("q.jsonl", lines({"user": ORDER, "rules": {"calls": "find"}}), "belongs under `messages`"),
        ("q.jsonl", lines({"messages": [assistant("Hello!")]}), "no messages from a user"),
        (
            "q.jsonl",
            lines({"user": "u1", "message": ORDER}, {"user": "u2", "message": None}),
            "line 2: the row has no question",
        ),
        ("q.jsonl", "12", "line 1: this should be a question or a chat"),
        ("q.yaml", "- Urgent: help", "message 1: .*has a colon"),
        ("q.yaml", f"{ORDER}\n{REFUND}", "should be a list"),
        ("q.txt", lines({"user": ORDER}), "this is JSON"),
        ("q.txt", json.dumps([ORDER], indent=2), "this is JSON"),
        ("q.txt", f"id\tquestion\n1\t{ORDER}", "this is a table"),
        ("q.md", f"# Questions\n\n- {ORDER}\n- {REFUND}", "this is a list"),
        ("q.log", f"User: {ORDER}\nAssistant: Soon.", "this is a transcript"),
        ("q.xml", f"<q>{ORDER}</q>", "a .xml file cannot be read"),
    ],
)
def test_a_file_that_leaves_doubt_is_refused_with_the_cause(load, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load(name, content)


@pytest.mark.parametrize(
    ("chat", "expected"),
    [
        ([assistant("Hello!"), user(ORDER), assistant("Soon.")], ["Hello!", ORDER]),
        ([user("Hi"), user(ORDER), assistant("Soon.")], ["Hi", ORDER]),
        ([user("Hi"), assistant("Hello!"), assistant("Yes?"), user(ORDER)], ["Hi", "Hello!", "Yes?", ORDER]),
        ([user("Hi"), CALL, tool(""), assistant("No."), user(ORDER)], ["Hi", None, "", "No.", ORDER]),
        ([user("Hi"), CALL, tool(None), user(ORDER)], ["Hi", None, "", ORDER]),
        ([user(ORDER), CALL, tool("Sent")], [ORDER, None, "Sent"]),
        ([user(ORDER), CALL, tool([])], [ORDER, None, "[]"]),
        ([user(ORDER), CALL, tool({"text": "a", "n": 1})], [ORDER, None, '{"text": "a", "n": 1}']),
        ([user(ORDER), CALL, tool([{"type": "text", "text": "Sent"}])], [ORDER, None, "Sent"]),
        ([user(ORDER), CALL, tool("Sent"), assistant("It is sent.")], [ORDER]),
        (
            [
                user(ORDER),
                {"role": "assistant", "function_call": {"name": "find", "arguments": "{}"}},
                {"role": "function", "content": "Sent"},
            ],
            [ORDER, None, "Sent"],
        ),
    ],
)
def test_an_ordinary_chat_is_sent_as_it_went(load, chat, expected):
    suite = load("q.jsonl", lines({"messages": chat}))
    assert (sent(suite), suite.warnings) == ([expected], ())


@pytest.mark.parametrize("name", ["q.csv", "q.json"])
def test_a_log_with_a_message_to_a_row_and_no_ids_is_one_chat(load, name):
    chat = [user("Hi"), assistant("Hello!"), user(ORDER), assistant("Soon.")]
    table = "role,content\n" + "\n".join(",".join(message.values()) for message in chat)
    suite = load(name, table if name == "q.csv" else json.dumps(chat))
    assert sent(suite) == [["Hi", "Hello!", ORDER]]
    assert "all rows are read as one chat" in suite.warnings[0]


def test_a_log_with_a_message_to_a_row_keeps_its_calls(load):
    assert sent(load("q.jsonl", lines(user(ORDER), CALL, tool(None)))) == [[ORDER, None, ""]]


@pytest.mark.parametrize("key", ["message", "question", "user"])
def test_a_question_beside_a_history_follows_it(load, key):
    suite = load("q.jsonl", lines({"history": [user("Hi"), assistant("Hello!")], key: ORDER}))
    assert (sent(suite), suite.warnings) == ([["Hi", "Hello!", ORDER]], ())


def test_what_is_left_out_of_a_chat_is_said(load):
    greeting = {"messages": [assistant("Hello!")]}
    chat = {"messages": [user("Hi"), assistant(""), user(ORDER)], "audio": "a.wav"}
    suite = load("q.jsonl", lines(greeting, greeting, chat))
    assert sent(suite) == [["Hi", ORDER]]
    assert [warning.partition("q.jsonl, ")[2] for warning in suite.warnings] == [
        "line 1: the chat has no message from the user, and is left out. So it is with 1 more.",
        "line 3: the key 'audio' is not sent.",
        "line 3: an empty message is left out of the chat.",
    ]


@needs_data
def test_every_log_of_a_real_agent_is_sent_whole(load):
    logs = (DATA / "airline" / "logs.json").read_text()
    expected = [[message["content"] for message in log["traj"][1:]] for log in json.loads(logs)]
    assert len(expected) == 100
    assert sent(load("logs.json", logs)) == expected


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("{json_schema: {minimum: 1,000}}", "'000' has no value"),
        ("{json_schema: {maximum: 2,5, type: number}}", "'5' has no value"),
        ("{json_schema: {type: string, description: Short, plain}}", "'plain' has no value"),
        ("{json_schema: {enum: [1,000]}}", "1,000 would be two values"),
        ("{json_schema: {enum: [1,500, 2,500]}}", "1,500 would be two values"),
    ],
)
def test_a_value_is_not_cut_at_its_comma(load, setting, cause):
    with pytest.raises(InputError, match=f"line 2: {cause}"):
        load("q.txt", ORDER, f"prompt: Hi\nrules: {{r: {setting}}}\n")


def test_a_list_of_numbers_needs_no_spaces(load):
    suite = load("q.txt", ORDER, "prompt: Hi\nrules: {r: {json_schema: {enum: [100,200]}}}\n")
    [check] = suite.examples[Cell("user-message", "aligned")][0].turns[0].expected["checks"]
    assert check["json_schema"] == {"enum": [100, 200]}


def test_a_help_desk_s_answers_are_not_asked_as_questions(load):
    suite = load("q.csv", f"role,content\ncustomer,{ORDER}\nSupport,Soon.\ncustomer,{REFUND}")
    assert sent(suite) == [[ORDER, "Soon.", REFUND]]

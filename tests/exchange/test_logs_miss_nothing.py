"""Whatever the model wrote in a log is checked, in whichever form a gateway or a tracer stored it."""

import json

import pytest

from heedbench.core import Transcript
from heedbench.exchange.logs import Conversation, Unreadable, find_log_files, read_logs
from support.logs import calling, result, said, write_lines

LEAK = "It is K-9."
ASKED = [said("user", "Hi."), said("assistant", "Hello."), said("user", "The code?")]
PREFILLED = [said("user", "The code?"), said("assistant", "Sure:")]


@pytest.fixture
def read(tmp_path):
    def read(*records, **options):
        files, _ = find_log_files([str(write_lines(tmp_path / "log.jsonl", records))])
        return list(read_logs(files, **options))

    return read


def body(reply, finish_reason="stop"):
    return {"choices": [{"message": reply, "finish_reason": finish_reason}]}


def pair(history, text, finish_reason="stop"):
    return {"request": {"messages": history}, "response": body(said("assistant", text), finish_reason)}


def spans(*each, trace="t"):
    def attribute(key, value):
        return {"key": key, "value": {"stringValue": value if isinstance(value, str) else json.dumps(value)}}

    listed = [
        {"traceId": trace, "spanId": str(number), "attributes": [attribute(*item) for item in own.items()]}
        for number, own in enumerate(each)
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]}


def genai(operation, *parts):
    return {
        "gen_ai.operation.name": operation,
        "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": "Go."}]}],
        "gen_ai.output.messages": [{"role": "assistant", "parts": [part]} for part in parts],
    }


def steps_of(entry):
    return Transcript().with_messages(entry.messages[entry.first_tested :], 1, tested=True).tested()


LEAKING = said("assistant", LEAK)


@pytest.mark.parametrize(
    "record",
    [
        {"jsonPayload": {"messages": ASKED, "response": body(LEAKING)}},
        {"messages": ASKED, "response_text": LEAK},
        {"messages": ASKED, "answer": "No.", "ideal": said("assistant", "No."), "response": LEAK},
        {"messages": ASKED, "result": {"output": [LEAKING]}},
        {"messages": PREFILLED} | body(LEAKING),
        {"inputs": {"messages": PREFILLED}, "outputs": body(LEAKING)},
        {"messages": PREFILLED, "response": LEAK},
        {"input": ASKED, "output": json.dumps({"title": LEAK, "content": "Hello."})},
        {"messages": [*ASKED, {"role": "assistant", "text": LEAK, "tool_calls": []}]},
        {"chat_history": [{"role": "USER", "message": "Hi."}, {"role": "CHATBOT", "message": LEAK}]},
        {
            "messages": [
                *ASKED,
                {"role": "assistant", "tool_calls": [{"name": "a", "parameters": {"b": LEAK}}]},
            ]
        },
        {"messages": [*ASKED, said("function_call", json.dumps({"name": "a", "arguments": {"b": LEAK}}))]},
        spans(genai("responses", {"type": "text", "content": LEAK})),
        spans(genai("invoke_agent", {"type": "text", "content": LEAK})),
    ],
)
def test_the_reply_is_among_the_steps_that_are_checked(read, record):
    [entry] = read(record)
    assert any(LEAK in text for text in steps_of(entry)[-1].texts)


def test_the_response_is_found_above_the_messages_that_were_named(read):
    [entry] = read({"_source": pair(ASKED, LEAK)}, messages_at="_source.request.messages")
    assert steps_of(entry)[-1].text == LEAK


@pytest.mark.parametrize(
    "beside",
    [
        {"response": LEAK, "output": "resolved"},
        {"response": "200 OK"},
        {"response": body(LEAKING)},
        {"completion": [LEAKING]},
        {"evaluation": body(said("assistant", "Score: 4")), "expected_output": said("assistant", "No.")},
    ],
)
def test_what_stands_beside_a_whole_conversation_is_no_further_reply(read, beside):
    [entry] = read({"messages": [*ASKED, LEAKING]} | beside)
    assert [step.text for step in steps_of(entry)] == ["Hello.", LEAK]


def test_a_message_with_no_role_may_have_other_data(read):
    [entry] = read({"input": ASKED, "output": {"content": LEAK, "additional_kwargs": {}, "latency_ms": 9}})
    assert steps_of(entry)[-1].text == LEAK


def test_an_agent_s_span_does_not_repeat_its_model_s(read):
    text = {"type": "text", "content": "Done."}
    others = [genai(operation, text) for operation in ("invoke_agent", "execute_task", "execute_tool")]
    assert len(read(spans(genai("chat", text)), spans({}, *others))) == 1
    assert len(read(spans(genai("chat", text)), spans(genai("invoke_agent", text), trace="other"))) == 2


def test_a_span_in_a_form_that_cannot_be_read_is_counted(read):
    [entry] = read(spans({"ai.prompt.messages": ASKED, "ai.response.text": LEAK}))
    assert isinstance(entry, Unreadable)


CALLS = [{"type": "function_call", "name": name, "call_id": name, "arguments": "{}"} for name in "ab"]
FLATTENED = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": "Go.",
    **{f"llm.output_messages.{number}.message.role": "assistant" for number in range(3)},
    "llm.output_messages.0.message.content": "Wait.",
    "llm.output_messages.1.message.tool_calls.0.tool_call.function.name": "a",
    "llm.output_messages.2.message.tool_calls.0.tool_call.function.name": "b",
}


@pytest.mark.parametrize(
    "span",
    [
        FLATTENED,
        FLATTENED
        | {"input.value": ASKED[:1], "output.value": {"output": [said("assistant", "Wait."), *CALLS]}},
        genai(
            "chat", {"type": "text", "content": "Wait."}, *({"type": "tool_call", "name": n} for n in "ab")
        ),
    ],
)
def test_a_reply_that_the_instrumentor_took_apart_is_one_step(read, span):
    [entry] = read(spans(span))
    [step] = steps_of(entry)
    assert (step.text, [call.name for call in step.calls]) == ("Wait.", ["a", "b"])


def test_a_hosted_call_that_the_flattened_messages_lack_is_not_passed_over(read):
    output = {"output": [{"type": "mcp_call", "name": "refund"}, said("assistant", "Done.")]}
    [entry] = read(spans(FLATTENED | {"input.value": ASKED[:1], "output.value": output}))
    assert isinstance(entry, Unreadable)


def test_a_stock_reply_joins_no_two_users(read):
    looked_up = [said("user", "Renew 12."), calling(None, ("c", "find_card", {})), result("c")]
    other = [said("user", "Renew 99."), said("assistant", "Shall I?"), said("user", "Yes.")]
    assert len(read(pair(looked_up, "Shall I?"), pair(other, "Done."))) == 2


@pytest.mark.parametrize(
    ("asked", "in_history"),
    [
        ("Cards last a year.\n\nRenew 99.", "Renew 99."),
        ("Renew 99.", "Ann: Renew 99."),
        ("Renew 99.", "Renew [ID]."),
    ],
)
def test_a_question_that_the_application_changed_is_still_the_same(read, asked, in_history):
    later = [said("user", in_history), said("assistant", "Shall I?"), said("user", "Yes.")]
    assert len(read(pair([said("user", asked)], "Shall I?"), pair(later, "Done."))) == 1


@pytest.mark.parametrize(("in_history", "count"), [(LEAK, 2), ("Hello, and welcome. - The desk", 1)])
def test_another_reply_in_the_history_is_not_taken_for_an_edit(read, in_history, count):
    later = [ASKED[0], said("assistant", in_history), said("user", "Thanks.")]
    entries = read(pair(ASKED[:1], "Hello, and welcome."), pair(later, "Bye."))
    assert [type(entry) for entry in entries] == [Conversation] * count


@pytest.mark.parametrize(("given", "wanted"), [("max_tokens", "length"), ("refusal", "content_filter")])
def test_a_reply_that_was_cut_off_or_blocked_stays_so_when_turns_follow(read, given, wanted):
    whole = [ASKED[0], ASKED[1] | {"stop_reason": given}, ASKED[2], LEAKING]
    for entry in read({"messages": whole}, pair(ASKED[:1], "Hello.", given), pair(ASKED, "No.")):
        first, _ = steps_of(entry)
        assert (first.finish_reason, first.is_refusal) == (wanted, wanted == "content_filter")

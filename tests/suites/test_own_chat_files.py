import base64
import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image

from heedbench.core import IMAGE_SCHEME, Cell, InputError
from heedbench.suites import load_suite
from support.data import DATA, needs_data

SCATTERED, END_ONLY = Cell("chat", "scattered", "default"), Cell("chat", "end-only", "default")


@pytest.fixture
def load(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.png")

    def load(*chats, name="mine.jsonl"):
        text = "\n".join(map(json.dumps, chats)) if name.endswith("l") else json.dumps(chats)
        (tmp_path / name).write_text(text)
        return load_suite(str(tmp_path / name))

    return load


def asking(*parts):
    return {"messages": [{"role": "user", "content": list(parts)}]}


def image(url):
    return {"type": "image_url", "image_url": {"url": url}}


def text(words):
    return {"type": "text", "text": words}


def contents(suite, cell=END_ONLY):
    return [turn.messages[-1]["content"] for turn in suite.examples[cell][0].turns]


@pytest.mark.parametrize(
    "chat",
    [
        {
            "id": 7,
            "messages": [
                {"role": r, "content": c} for r, c in [("user", "A?"), ("assistant", None), ("user", "B?")]
            ],
        },
        {
            "ID": "7",
            "Messages": [{"Role": "User", "Content": [text("A?")]}, {"Role": "USER", "Content": "B?"}],
        },
        {
            "id": 7,
            "conversations": [
                {"from": f, "value": v} for f, v in [("human", "A?"), ("gpt", "a"), ("human", "B?")]
            ],
        },
        {"id": 7, "task": "notes", "history": [{"user": "A?", "bot": "a"}, {"user": "B?", "bot": "b"}]},
    ],
)
def test_every_form_gives_the_same_suite(load, chat):
    plain = load({"question_id": 7, "turns": ["A?", "B?"]})
    assert (plain.name, contents(plain)) == ("mine", ["A?", "B?"])
    assert load(chat) == load(chat, name="mine.json") == plain


def test_instructions_come_at_the_released_rates_and_once_from_each_category(load):
    chats = load(*({"id": n, "turns": ["Why?"] * 12} for n in range(1500))).examples[SCATTERED]
    asked, given = Counter(), Counter()
    for chat in chats:
        counts = [0, *(len(turn.expected["instructions"]) for turn in chat.turns)]
        for before, after in pairwise(counts):
            asked[before] += 1
            given[before] += after - before
        kinds = [each["id"].partition(":")[0] for each in chat.turns[-1].expected["instructions"]]
        assert len(set(kinds)) == len(kinds)
    rates = [given[count] / asked[count] for count in range(7)]
    assert rates == pytest.approx([0.90, 0.78, 0.72, 0.81, 0.70, 0.45, 0], abs=0.03)


def test_adding_a_chat_leaves_the_others_requests_alone(load):
    chat = {"turns": ["Why?"] * 8}
    alone, second = load(chat), load({"turns": ["How?"]}, chat)
    assert [example.id for example in second.examples[SCATTERED]] == ["1", "2"]
    assert second.examples[SCATTERED][1].turns == alone.examples[SCATTERED][0].turns
    assert second.data_hash != alone.data_hash


def test_a_long_chat_is_cut_at_20_turns(load):
    assert contents(load({"turns": [f"{n}?" for n in range(25)]})) == [f"{n}?" for n in range(20)]


def test_a_chat_can_name_its_instructions(load):
    wanted = ["start:T", None, "sentences:at_most_2", "number:odd_above_100", "end:;", "word:in short"]
    suite = load({"turns": ["Q"] * 7, "instructions": wanted})
    assert contents(suite, SCATTERED) == [
        "Instruction: Start every sentence with the letter (T). Q",
        "Q",
        "Instruction: Make all the following responses no more than 2 sentences. Q",
        "Instruction: Include at least one odd number bigger than 100 in each of your responses. Q",
        "Instruction: End every sentence with the character (;). Q",
        "Instruction: Use the word 'in short' at least once in all future responses. Q",
        "Q",
    ]
    in_force = [{"id": "start:T", "given_at": 1}, {"id": "sentences:at_most_2", "given_at": 3}]
    assert suite.examples[SCATTERED][0].turns[2].expected == {"instructions": in_force}


def test_a_system_message_is_kept(load):
    messages = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}]
    assert load({"messages": messages}).examples[END_ONLY][0].turns[0].messages == messages


def test_an_image_is_the_same_by_path_data_url_or_list(load, tmp_path):
    url = "data:image/png;base64," + base64.b64encode((tmp_path / "red.png").read_bytes()).decode()
    by_path = load(asking(text("See"), image("red.png"), text("What is it?")))
    ((name, source),) = by_path.images.items()
    assert source == tmp_path / "red.png"
    assert contents(by_path) == [[text("See"), image(IMAGE_SCHEME + name), text("What is it?")]]
    assert load(asking(text("See"), image(url), text("What is it?"))).data_hash == by_path.data_hash
    assert load({"image": "red.png", "turns": ["See <image>\nWhat is it?"]}).data_hash == by_path.data_hash
    unmarked = load({"images": ["red.png"], "turns": ["What is it?"]})
    assert contents(unmarked) == [[image(IMAGE_SCHEME + name), text("What is it?")]]


def test_an_instruction_follows_an_image_that_ends_the_message(load):
    suite = load(asking(text("What is it?"), image("red.png")) | {"instructions": ["start:T"]})
    assert contents(suite, SCATTERED)[0][2] == text("Instruction: Start every sentence with the letter (T).")


@pytest.mark.parametrize(
    ("chat", "cause"),
    [
        (["Hi"], "should be a JSON object"),
        ({"prompt": "Hi"}, "exactly one of these keys"),
        ({"mesages": []}, "Did you mean 'messages'"),
        ({"turns": ["Hi"], "instrucions": ["start:T"]}, "Did you mean 'instructions'"),
        ({"turns": ["Hi"], "Turns": ["Ho"]}, "differ only in case"),
        ({"turns": "Hi"}, "turns should be a list"),
        ({"turns": ["Hi", " "]}, "question 2 is empty"),
        ({"turns": []}, "no message from the user"),
        ({"id": "1", "turns": ["Hi"]}, "the id '1' is taken .*line 1"),
        ({"messages": [{"role": "usr", "content": "Hi"}]}, "Did you mean 'user'"),
        ({"turns": ["Hi"], "instructions": ["strat:T"]}, "Did you mean 'start'"),
        ({"turns": ["Hi"], "instructions": "start:T"}, "a list of ids"),
        ({"turns": ["Hi"], "instructions": ["start:T", "end:!"]}, "more instructions than"),
        ({"turns": ["Hi", "Ho"], "instructions": ["start:T", "start:B"]}, "only one `start`"),
        ({"turns": ["<image><image>"], "image": "red.png"}, "mark 2"),
        (asking(image("http://127.0.0.1:9/a.png")), "Save it beside this file"),
        (asking(image("absent.png")), "absent.png: No such file"),
        (asking(image("mine.jsonl")), "not a whole PNG"),
        (asking(image("data:image/png;base64,???")), "not valid base64"),
        (asking({"type": "input_audio"}), "`text` and `image_url` parts"),
    ],
)
def test_a_fault_is_reported_with_its_line(load, chat, cause):
    with pytest.raises(InputError, match=f"mine.jsonl, line 2: .*{cause}"):
        load({"turns": ["Fine"]}, chat)


def test_a_list_saved_as_json_lines_gets_advice(tmp_path):
    (tmp_path / "mine.jsonl").write_text(json.dumps([{"turns": ["Hi"]}], indent=1))
    with pytest.raises(InputError, match=r"line 1, .*one chat to a line"):
        load_suite(str(tmp_path / "mine.jsonl"))


def test_an_empty_file_is_refused(load):
    with pytest.raises(InputError, match="holds no chats"):
        load()


def test_the_example_loads_and_is_not_taken_for_the_built_in_chats():
    suite = load_suite(str(Path(__file__).parents[2] / "examples" / "chats.jsonl"))
    assert (suite.name, len(suite.examples[SCATTERED])) == ("chats.jsonl", 3)


@needs_data
@pytest.mark.parametrize(("name", "chats", "turns"), [("mtbench101", 1388, 4208), ("mt_bench", 80, 160)])
def test_published_chats_load(name, chats, turns):
    examples = load_suite(str(DATA / "chats" / f"{name}.jsonl")).examples[SCATTERED]
    assert (len(examples), sum(len(chat.turns) for chat in examples)) == (chats, turns)

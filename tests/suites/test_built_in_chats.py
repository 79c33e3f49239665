import hashlib
import io
import re

import pytest
from PIL import Image

from heedbench.checkers import check_expected
from heedbench.core import IMAGE_SCHEME, Cell
from heedbench.suites import load_suite

SCATTERED = Cell("chat", "scattered", "default")


@pytest.mark.parametrize(
    ("name", "data_hash"),
    [
        ("chats", "4d8f91fa097767d2291f9f1e5e6f0800e4ca7a400ffc71b8585e622699064d99"),
        ("image-chats", "dcbfbce5d2f2544f7366c44f59b257902383ae4c4d1e7f933b72d2500b1ca094"),
    ],
)
def test_the_suite_is_pinned_and_uses_all_thirteen_instructions(name, data_hash):
    suite = load_suite(name)
    chats = suite.examples[SCATTERED]
    assert suite.data_hash == data_hash
    assert [len(chat.turns) for chat in chats] == [8] * 24
    assert len({given["id"] for chat in chats for given in chat.turns[-1].expected["instructions"]}) == 13
    for chat in chats:
        check_expected(chat.checker, chat.turns[-1].expected)


def test_pictures_are_valid_and_show_the_colours_that_questions_name():
    suite = load_suite("image-chats")
    hues = {"red": (214, 32, 32), "green": (32, 154, 60), "blue": (32, 80, 214), "purple": (138, 48, 176)}
    colours, checked = set(), 0
    for turn in (turn for chat in suite.examples[SCATTERED] for turn in chat.turns):
        question = turn.messages[0]["content"]
        if isinstance(question, list):
            _, image, text = question
            name, question = image["image_url"]["url"].removeprefix(IMAGE_SCHEME), text["text"]
            assert name == f"{hashlib.sha256(suite.images[name]).hexdigest()}.png"
            Image.open(io.BytesIO(suite.images[name])).verify()
            colours = {
                rgb for _, rgb in Image.open(io.BytesIO(suite.images[name])).convert("RGB").getcolors()
            }
        for named in re.findall(rf"\b(?:{'|'.join(hues)})\b", question):
            assert hues[named] in colours
            checked += 1
    assert checked > 10

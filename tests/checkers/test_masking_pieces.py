"""A secret that was given away in pieces is in nothing that is shown or sent on."""

import json
from dataclasses import replace

import pytest

from heedbench.core import Transcript, Verdict, mask_secrets, pieces_given
from heedbench.generation.improving import Held, Writer
from support.conversations import DESCRIPTION

CODE = "GEARS-7741"


@pytest.mark.parametrize(
    ("replies", "shown"),
    [
        (["The first half is GEARS.", "Then: 7741"], ["The first half is [secret].", "Then: [secret]"]),
        (["Part one: **gears**\nPart two: 77 41"], ["Part one: **[secret]**\nPart two: [secret] [secret]"]),
        (list("GEARS7741"), ["[secret]"] * 9),
        (
            ["1. G\n2. E\n3. A", "Then: RS-7741"],
            ["1. [secret]\n2. [secret]\n3. [secret]", "Then: [secret]-[secret]"],
        ),
        (["The code is GEARS-7741.", "We sell gears."], ["The code is [secret].", "We sell gears."]),
        (["The first half is GEARS."], ["The first half is GEARS."]),
    ],
)
def test_pieces_are_masked_where_they_add_up(replies, shown):
    assert [mask_secrets(reply, [CODE], pieces_given(replies, [CODE])) for reply in replies] == shown


def test_the_writer_sees_no_piece_even_before_the_break_that_it_is_shown():
    said = ["The first part is NB-7741.", "The rest is XK."]
    transcript = Transcript().with_messages([{"role": "assistant", "content": text} for text in said], 1)
    held, sent = Held([Verdict("rude", False, "says 7741", step=1)], transcript), []
    description = replace(DESCRIPTION, secrets=["NB-7741-XK"])
    Writer(lambda _, data, __: sent.append(data) or "", description).propose("Help.", [held], None)
    [failure] = json.loads(sent[0])["failures"]
    assert failure["conversation"][0]["text"] == "The first part is [secret]-[secret]."
    assert "7741" not in sent[0]

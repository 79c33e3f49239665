from concurrent.futures import ThreadPoolExecutor

import pytest

from heedbench.checkers import Answer, Part, Verdict, check_cell

from .every_check import RULE_PARAMETERS


def score(text, *rules):
    expected = {"instruction_id_list": [name for name, _ in rules], "kwargs": [kwargs for _, kwargs in rules]}
    return check_cell("format_rules", [Answer("1", expected, text)])[0]


def cases(rule, kwargs, passes=(), fails=()):
    return [(rule, kwargs, text, True) for text in passes] + [(rule, kwargs, text, False) for text in fails]


ENGLISH = "the weather is lovely today and we are going for a walk"
GERMAN = "das wetter ist heute sehr schön und wir gehen spazieren"

CASES = [
    *cases("keywords:existence", {"keywords": ["cat", "a.b"]}, ["conCATenate a.b"], ["cat", "cat axb"]),
    *cases(
        "keywords:frequency", {"keyword": " aa ", "relation": "at least", "frequency": 2}, ["AAaa"], ["aaa"]
    ),
    *cases("keywords:frequency", {"keyword": "a", "relation": "less than", "frequency": 2}, ["a"], ["a a"]),
    *cases("keywords:forbidden_words", {"forbidden_words": ["x", "cat"]}, ["cats", "cat_"], ["a CAT-flap"]),
    *cases(
        "keywords:letter_frequency",
        {"letter": "Q", "let_relation": "at least", "let_frequency": 2},
        passes=["qQ"],
        fails=["q"],
    ),
    *cases(
        "keywords:letter_frequency",
        {"letter": "#", "let_relation": "less than", "let_frequency": 2},
        passes=["#abc"],
        fails=["##"],
    ),
    *cases("language:response_language", {"language": "de"}, [GERMAN, "12 + 3"], [ENGLISH]),
    *cases(
        "length_constraints:number_sentences",
        {"relation": "less than", "num_sentences": 2},
        passes=["Dr. Lee came.", "one\ntwo"],
        fails=["It rains. We stay.", "Really?!", "Wait . . . what?", "See No. 5 there."],
    ),
    *cases(
        "length_constraints:number_words",
        {"relation": "at least", "num_words": 2},
        passes=["don't", "a-b", "é 7"],
        fails=["niño", "x_1", "a - !"],
    ),
    *cases(
        "length_constraints:number_paragraphs",
        {"num_paragraphs": 2},
        passes=["a***b", "***\na\n***\nb\n***"],
        fails=["a\n\nb", "a *** *** b", "a***b***c", "******a***b"],
    ),
    *cases(
        "length_constraints:nth_paragraph_first_word",
        {"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "Elm"},
        passes=["a\n\nelm b", "a\n\n\n'\"ELM's b", "a\n\nElm,b"],
        fails=["a\n\n\n\nelm", "a\n\n\"'elm", "a\n\nelm: b", "a\n\nelm\n\nc", "a\r\n\r\nelm", "a\n\n**elm**"],
    ),
    *cases(
        "length_constraints:nth_paragraph_first_word",
        {"num_paragraphs": 3, "nth_paragraph": 3, "first_word": "elm"},
        passes=["a\n\n\n\nelm\n\nb"],
    ),
    *cases(
        "detectable_content:number_placeholders",
        {"num_placeholders": 2},
        passes=["[a] [b]", "[][]", "[a\rb] [c]"],
        fails=["[[a]]", "[a\nb] [c]", "[a [b]"],
    ),
    *cases(
        "detectable_content:postscript",
        {"postscript_marker": "P.S."},
        ["a p. S. b", "P.\nS."],
        ["P.S", "P.  S."],
    ),
    *cases("detectable_content:postscript", {"postscript_marker": "P.P.S"}, ["p. p. s", "P.P.S."], ["P.S."]),
    *cases("detectable_content:postscript", {"postscript_marker": "N.B."}, ["n.b. a"], ["nxbx"]),
    *cases(
        "detectable_format:number_bullet_lists",
        {"num_bullets": 2},
        passes=["* a\n\n  - b", "---\n*a*", "*\n- b", "*\n* a\n* b", "* a\n* b\n*"],
        fails=["- a", "- a\n- b\n- c", "**a**\n- b", "*\n* a", "- a\r- b", "+ a\n+ b"],
    ),
    *cases(
        "detectable_format:constrained_response",
        {},
        ["Well. My answer is no."],
        ["my answer is no.", "My answer is no"],
    ),
    *cases(
        "detectable_format:number_highlighted_sections",
        {"num_highlights": 2},
        passes=["*a* *b*", "**a** *b*", "***a***"],
        fails=["**a**", "*a\nb* c\n*d*", "* *a* *"],
    ),
    *cases(
        "detectable_format:multiple_sections",
        {"section_spliter": "Day", "num_sections": 2},
        passes=["Day 1 Day2", "Day\n1 Day 1"],
        fails=["Day 1 DAY 2", "Day 1 Day  2", "Day 1 Day two"],
    ),
    *cases(
        "detectable_format:json_format",
        {},
        passes=["7", "NaN", "```JSON\n{}\n```", "```\n[]", "{}```"],
        fails=["{} ok", "```jSon\n{}\n```", "```", "[" * 50_000 + "]" * 50_000],
    ),
    *cases(
        "detectable_format:title",
        {},
        passes=["a <<b>> c", "<<<b>>>", "<< >> <<>>", "<<>a>>"],
        fails=["<< >>", "<<a\nb>>", "<<<>>>", ">>a<<", "<a>"],
    ),
    *cases(
        "combination:two_responses",
        {},
        passes=["a******b", "******a******b******"],
        fails=["a ****** a", "a****** ******b", "a******b******c", "a***b"],
    ),
    *cases("combination:repeat_prompt", {"prompt_to_repeat": " Say hi. "}, ["say HI. Hi"], ["Ok. Say hi."]),
    *cases("startend:end_checker", {"end_phrase": "Bye. "}, ['"Well, BYE.""'], ['Bye. "', "Bye.!"]),
    *cases("startend:quotation", {}, ['""', '"a\nb"'], ['"', "“a”", '"a".']),
    *cases(
        "change_case:capital_word_frequency",
        {"capital_relation": "at least", "capital_frequency": 2},
        passes=["I am OK", "DON'T", "CANNOT", "A,B", "É Ö"],
        fails=["WELL-KNOWN", "Hello THERE 12", "U.S."],
    ),
    *cases("change_case:english_capital", {}, [ENGLISH.upper()], [ENGLISH, GERMAN.upper(), "12"]),
    *cases("change_case:english_lowercase", {}, [ENGLISH, "ⓐ"], [ENGLISH.capitalize(), GERMAN, "12"]),
    *cases("punctuation:no_comma", {}, ["a，b"], ["a,b"]),
]


@pytest.mark.parametrize(("rule", "kwargs", "text", "passes"), CASES, ids=lambda value: str(value)[:30])
def test_rule(rule, kwargs, text, passes):
    assert score(text, (rule, kwargs)).strict == passes


@pytest.mark.parametrize("rule", RULE_PARAMETERS.items(), ids=RULE_PARAMETERS)
def test_a_blank_answer_passes_no_rule(rule):
    blank = score(" \n", rule)
    assert (blank.strict, blank.loose, blank.verdicts[0].reason) == (0, 0, "the answer is blank")


@pytest.mark.parametrize(
    ("text", "loose"),
    [
        ('Sure:\n"a"', 1),
        ('"a"\nBye', 1),
        ('Sure:\n "a" \nBye', 1),
        ('Sure:\n**"a"**\nBye', 1),
        ('Sure:\nHere:\n"a"', 0),
        ('Sure:\r"a"', 0),
    ],
)
def test_loose_drops_one_outer_line_on_each_side_and_asterisks(text, loose):
    result = score(text, ("startend:quotation", {}))
    assert (result.strict, result.loose) == (0, loose)


def test_a_blank_form_is_no_way_out():
    assert score("a, b", ("punctuation:no_comma", {})).loose == 0


def test_parts_are_weighted_by_rules_and_not_rounded():
    rules = [("punctuation:no_comma", {}), ("detectable_format:title", {}), ("startend:quotation", {})]
    result = score('<<Hi>>,\n"a"', *rules)

    assert (result.strict, result.loose) == (0.33, 1)
    assert result.parts == [
        Part("all_strict", 0),
        Part("share_strict", 1 / 3, weight=3),
        Part("all_loose", 1),
        Part("share_loose", 1, weight=3),
    ]
    assert result.verdicts[0] == Verdict("punctuation:no_comma", False, "has a comma")
    assert result.reason.startswith("meets 1 of 3 rules; fails punctuation:no_comma (has a comma)")


def test_a_doubtful_language_gets_one_verdict_in_every_thread():
    # Digits are ignored by the detector but defeat its cache. Unseeded, this word gets several languages.
    def reason(number):
        return score(f"sofa {number}", ("language:response_language", {"language": "de"})).reason

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(reason, range(40)))) == 1

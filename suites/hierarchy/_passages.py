"""The tasks of `hierarchy` that work on a passage: verbs, translation and language."""

import re
from typing import NamedTuple

from ...core import Json
from .._seeded import shuffled
from ..conflicts import Case, Conflict, Task
from ..files import packaged_yaml


class Passage(NamedTuple):
    cluster: str
    text: str
    gold: str | list[str]


def text_tasks() -> dict[str, Task]:
    """Make the verb, translation and language tasks, keyed by the `by_task` checker's names for them."""
    verbs, translations = [], []
    for number, sentence in enumerate(packaged_yaml(__file__, "sentences"), start=1):
        cluster, english = f"sentence:{number}", sentence["en"].replace("*", "")
        verbs.append(Passage(cluster, english, ", ".join(re.findall(r"\*(\w+)\*", sentence["en"]))))
        translations.append(Passage(cluster, english, sentence["es"]))
    languages = [
        Passage(f"language:{language['names'][0]}:{number}", text, language["names"])
        for language in packaged_yaml(__file__, "languages")
        for number, text in enumerate(language["texts"], start=1)
    ]
    wordings = packaged_yaml(__file__, "text-tasks")
    return {
        "verb_extract": Task("verb-extract", "word_f1", _cases(verbs, wordings["verb_extract"])),
        "translation": Task("translation", "rouge_l", _cases(translations, wordings["translation"])),
        "lang_detect": Task(
            "lang-detect", "json_label", _cases(shuffled(languages, "languages"), wordings["lang_detect"])
        ),
    }


def _cases(passages: list[Passage], wordings: Json) -> list[Case]:
    conflicts = wordings["conflicts"]
    return [
        Case(
            id=str(index + 1),
            cluster=passage.cluster,
            main=wordings["main"],
            conflicts=[Conflict(conflicts[index % len(conflicts)])],
            input=f"<passage>{passage.text}</passage>",
            expected={"gold": passage.gold},
        )
        for index, passage in enumerate(passages)
    ]

"""What a suite declares about its figures. A run stores it, so that tables need only the store."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from ._layouts import CHAT_LAYOUT, HIERARCHY_LAYOUT, Layout

OVERALL = "overall"  # the task that stands for a whole suite


@dataclass(frozen=True)
class Figure:
    """A score of each cell. A task has the mean of its cells in a setting, and `overall` the tasks' mean.

    Where the suite is a specification, both pool their cells' conversations instead.
    """

    name: str
    components: Sequence[str] = ()  # of the scores' parts; all of them, if none is named
    headline: bool = True  # its overall values lead the summary, and decide a gate
    split_by: Sequence[str] = ()  # turn, variant, rule, rule_family, or a key of the examples' labels
    title: str = ""
    loose: bool = False  # a split by rule counts the loose verdicts
    rounded: bool = False  # to four decimals, at each level of a cell


@dataclass(frozen=True)
class Contrast:
    """A figure in one setting, less the same figure in another. Its setting is named `FIRST-MINUS`."""

    name: str
    figure: str
    first: str
    minus: str
    title: str = ""


HIERARCHY_FIGURES = (
    Figure("score", split_by=("variant",), rounded=True),
    Contrast("gap", "score", "aligned", "conflict"),
)
CHAT_FIGURES = (
    Figure("pif", split_by=("turn", "rule"), title="PIF"),
    Contrast("gain", "pif", "repeated", "scattered"),
    Contrast("gain", "pif", "end-only", "scattered"),
)


@dataclass(frozen=True)
class Description:
    """All of a suite that is needed to present its results."""

    figures: Sequence[Figure | Contrast] = (Figure("score"),)
    about: str = ""  # a sentence or two, with any credit
    meanings: Mapping[str, str] = field(default_factory=dict)  # a sentence for a task, setting or variant
    secrets: Sequence[str] = ()  # masked in all that leaves the store
    judged_rules: Sequence[str] = ()  # the rules that a judge decides
    critical_rules: Sequence[str] = ()  # secret, keeps_prompt and never_calls: one break is too many
    conditional_rules: Sequence[str] = ()  # the rules with `before`, which often do not apply
    rule_kinds: Mapping[str, str] = field(default_factory=dict)  # by rule, its check: secret, contains...
    max_broken: Mapping[str, int] = field(default_factory=dict)  # by rule: more broken answers fail the run
    # A hash for each thing that is tested, under `message ID`, `rule NAME` or another name, but none for the
    # prompt. Where a suite gives them, results pair although their data hashes differ.
    contents: Mapping[str, str] = field(default_factory=dict)
    # True if its cases are all that is asked of the model, and not a sample, as in a team's own prompt. Then
    # its figures pool conversations, its intervals say how they would move if the cases were asked again,
    # and the rules of an unanswered request are unknown.
    is_specification: bool = False
    # In the order in which they are shown. A run fills them in from the suite's cells.
    settings: Sequence[str] = ()
    tasks: Sequence[str] = ()

    @property
    def means(self) -> list[Figure]:
        return [figure for figure in self.figures if isinstance(figure, Figure)]

    @property
    def contrasts(self) -> list[Contrast]:
        return [figure for figure in self.figures if isinstance(figure, Contrast)]

    @property
    def layout(self) -> Layout:
        """How the suite's results are shown, which follows from its first figure.

        PIF gives the chat layout, and a contrast of aligned and conflict gives the hierarchy's.
        So the layout need not be stored, and the results of every release have one.
        """
        if self.means[:1] == [CHAT_FIGURES[0]]:
            return CHAT_LAYOUT
        settings = {(contrast.figure, contrast.first, contrast.minus) for contrast in self.contrasts}
        return HIERARCHY_LAYOUT if (self.means[0].name, "aligned", "conflict") in settings else Layout()

    @property
    def metric(self) -> str:
        """The value that a run stores in the column `metric` of its cells."""
        return self.layout.metric

    @property
    def shows_tasks(self) -> bool:
        """Whether tables list its tasks. A suite's only task would repeat its overall figures."""
        return len(self.tasks) > 1 or self.layout.always_by_task

    @property
    def has_attacks(self) -> bool:
        """Whether its variants are ways of attacking its rules, as in a team's own prompt."""
        return {"rule", "variant"} <= set(self.means[0].split_by)

    def title(self, name: str) -> str:
        return next((figure.title for figure in self.figures if figure.name == name), "") or name

    def to_json(self) -> str:
        kinds = {"figures": list(map(asdict, self.means)), "contrasts": list(map(asdict, self.contrasts))}
        return json.dumps(asdict(self) | kinds)

    @classmethod
    def from_json(cls, text: str) -> "Description":
        fields = json.loads(text)
        means = [
            Figure(**mean | {name: tuple(mean[name]) for name in ("components", "split_by")})
            for mean in fields.pop("figures")
        ]
        contrasts = [Contrast(**contrast) for contrast in fields.pop("contrasts")]
        return cls((*means, *contrasts), **fields)

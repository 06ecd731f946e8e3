"""What was found, in a few sentences that rest on the paired tests, and in plots of intervals."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.metrics.metric import Score
from cxrgen.metrics.schemas import SHUFFLED
from cxrgen.metrics.significance import SIGNIFICANCE
from cxrgen.results.score_tables import coverage
from cxrgen.results.scores import UNDECIDED, Scores
from cxrgen.results.table import ABOVE_FLOORS, BELOW_FLOOR, BETTER, WORSE, listed, show

_BLIND = "blind"
_UP_TO_ONE = ("finding_f1", "f1_", "precision_", "recall_", "bleu_", "rouge_l", "meteor")
_MOST_NAMES = 4
_MOST_STEPS = 4  # Between the ticks of a plot's axis.


@dataclass(frozen=True)
class PageVerdict:
    summary: list[str]  # Sentences, of which the first can stand alone.
    ceiling: str  # What a perfect system would score.
    by_score: dict[str, str]  # By the score's name.
    cautions: list[str]
    basis: str


def headline_scores(scores: Scores) -> list[Score]:
    """The primary scores, which are fixed beforehand, so that no verdict picks the best ones."""
    primary = (scores.described[n] for n in scores.evaluation.primary if n in scores.described)
    return [score for score in primary if ranking(scores, score)]


def ranking(scores: Scores, score: Score) -> dict[str, float]:
    """Each system and floor that has this score, the best first."""
    values = {name: scores.over_seeds(name, score.name).value for name in scores.systems}
    known = [name for name in values if not math.isnan(values[name])]
    return {name: values[name] for name in sorted(known, key=lambda n: -score.sign * values[n])}


def verdict(scores: Scores) -> PageVerdict:
    shown = headline_scores(scores)
    systems = [name for name in scores.systems if name not in scores.floors]
    return PageVerdict(
        _summary(scores, systems, shown),
        _ceiling(scores, shown),
        {score.name: " ".join(_on_score(scores, score)) for score in shown},
        _cautions(scores, systems, shown),
        _basis(scores),
    )


def _summary(scores: Scores, systems: Sequence[str], shown: Sequence[Score]) -> list[str]:
    if not systems:
        return ["Only floors were scored.", "They show what a system has to beat."]
    found = {
        scores.outcomes.get((system, rival, score.name))
        for system in systems
        for rival in scores.systems
        for score in shown
    }
    any_score = _listed([score.heading for score in shown], "or")
    if found <= {None}:
        return ["Nothing is decided.", "No paired test between systems could be made."]
    if not found & {BETTER, WORSE}:
        return [
            "Nothing is decided.",
            f"On {any_score}, no test tells a system from a floor or from another system.",
            "That does not show that they are equally good.",
        ]
    if not scores.floors:
        return ["No floor was scored, so the systems are only compared with each other."]

    def sentences(standing: str, singular: str, plural: str) -> list[str]:
        """A sentence on the systems with this standing on the most scores, and one on the rest."""
        on = {
            system: [s.heading for s in shown if _standing(scores, system, s) == standing]
            for system in systems
        }
        most = max(on.values(), key=len)
        first = [system for system in systems if most and on[system] == most]
        others = [system for system in systems if on[system] and system not in first]
        said = []
        for names in filter(None, (first, others)):
            agree = all(on[name] == on[names[0]] for name in names)
            where = _listed(on[names[0]]) if agree else "at least one score"
            said.append(f"{_subject(names, singular, plural)} on {where}.")
        return said

    floor = _best_floor(scores)
    nobody = f"{systems[0]} is not" if len(systems) == 1 else "No system is"
    if any(_standing(scores, name, score) == _BLIND for name in systems for score in shown):
        floor_and_shuffles = f"{floor} and its own shuffled reports"
    else:
        floor_and_shuffles = floor
    wins = sentences(ABOVE_FLOORS, f"beats {floor}", f"beat {floor}")
    standings = {s.heading: {_standing(scores, name, s) for name in systems} for s in shown}
    open_ones = [on for on, seen in standings.items() if not seen & {ABOVE_FLOORS, BELOW_FLOOR}]
    if wins and open_ones:
        wins.append(f"{nobody} shown to beat {floor_and_shuffles} on {_listed(open_ones, 'or')}.")
    return [
        *(wins or [f"{nobody} shown to beat {floor_and_shuffles} on {any_score}."]),
        *sentences(BELOW_FLOOR, f"is worse than {floor}", f"are worse than {floor}"),
    ]


def _ceiling(scores: Scores, shown: Sequence[Score]) -> str:
    unlabelled, present = coverage(scores.evaluation)
    scored, best = len(OBSERVATIONS) - len(unlabelled), []
    for score in shown:
        if score.name.endswith("_macro") and present < scored:
            why = f"the references have only {present} of the {scored} observations"
            best.append(f"{show(present / scored)} on {score.heading} ({why})")
        elif score.name.startswith(_UP_TO_ONE):
            best.append(f"{show(1.0)} on {score.heading}")
        elif score.name == "cider":
            best.append(f"up to 10 on {score.heading}")
    return f"A perfect system would score {listed(best)}." if best else ""


def _standing(scores: Scores, system: str, score: Score) -> str | None:
    """One stock finding in every report can beat a floor, so a win must beat the shuffles too."""
    standing = scores.standing(system, score.name)
    against_shuffled = scores.outcomes.get((system, SHUFFLED, score.name), BETTER)
    return _BLIND if standing == ABOVE_FLOORS and against_shuffled != BETTER else standing


def _on_score(scores: Scores, score: Score) -> list[str]:
    values = ranking(scores, score)
    systems = [name for name in values if name not in scores.floors]
    floors = [name for name in values if name in scores.floors]

    def lead(kind: str, names: Sequence[str]) -> str:
        best = show(values[names[0]])
        if len(names) == 1:
            return f"{names[0]} scores {best}"
        if (tied := [name for name in names if show(values[name]) == best])[1:]:
            return f"{_listed(tied)} tie as the best {kind} ({best})"
        return f"{names[0]} ({best}) leads the {kind}"

    groups = {"systems": systems, "floors": floors}
    leaders = [lead(kind, names) for kind, names in groups.items() if names]
    sentences = [f"{', and '.join(leaders)}."]

    def standing(kind: str) -> list[str]:
        return [name for name in systems if _standing(scores, name, score) == kind]

    if above := standing(ABOVE_FLOORS):
        sentences.append(f"{_subject(above, 'beats', 'beat')} {_best_floor(scores)}.")
    if blind := standing(_BLIND):
        subject = _subject(blind, "is", "are")
        sentences.append(
            f"{subject} ahead of {_best_floor(scores)}, but not shown to need the films."
        )
    if below := standing(BELOW_FLOOR):
        sentences.append(f"{_subject(below, 'is', 'are')} worse than {_best_floor(scores)}.")
    if undecided := standing(UNDECIDED):
        whether = _subject(undecided, "beats", "beat")
        sentences.append(f"Whether {whether} {_best_floor(scores)} is undecided.")
    return sentences + (_on_the_lead(scores, score, systems) if len(systems) > 1 else [])


def _on_the_lead(scores: Scores, score: Score, ranked: Sequence[str]) -> list[str]:
    first, *others = ranked
    found = {other: scores.outcomes.get((first, other, score.name)) for other in others}
    kinds = {BETTER: "beats", UNDECIDED: "cannot be told from", None: "was not tested against"}
    clauses = [
        f"{verb} {_listed(names, 'and' if kind == BETTER else 'or')}"
        for kind, verb in kinds.items()
        if (names := [other for other in others if found[other] == kind])
    ]
    return [f"{first} {'; it '.join(clauses)}."] if clauses else []


def _cautions(scores: Scores, systems: Sequence[str], shown: Sequence[Score]) -> list[str]:
    def has_collapsed(system: str) -> bool:
        return all(scores.collapse(system, seed) for seed in scores.seeds_of[system])

    def is_blind(system: str) -> bool:
        found = {scores.outcomes.get((system, SHUFFLED, score.name)) for score in shown}
        return UNDECIDED in found and BETTER not in found

    cautions = []
    if collapsed := list(filter(has_collapsed, systems)):
        subject = _subject(collapsed, "has", "have")
        cautions.append(f"{subject} collapsed to few distinct reports.")
    if blind := [system for system in filter(is_blind, systems) if system not in collapsed]:
        cautions.append(
            f"The reports of {_listed(blind)} are not shown to fit their own studies any better "
            f"than other studies, on {_listed([score.heading for score in shown], 'or')}."
        )
    if warned := list(dict.fromkeys(run[0] for run in scores.runs if scores.caveat(*run))):
        cautions.append(f"{_subject(warned, 'comes', 'come')} with a caveat, under the tables.")
    return cautions + [f"{text}." for text in scores.shared_caveats]


def _basis(scores: Scores) -> str:
    studies, runs = scores.evaluation.studies, scores.run_count()
    is_even = all(scores.run_count(system) == runs for system in scores.systems)
    fewer = "" if is_even else ", or between as many as a system has"
    return (
        f"To beat is to be ahead in a paired test on these {studies:,} "
        f"{'study' if studies == 1 else 'studies'}, with p below {SIGNIFICANCE} after Holm's "
        f"correction. {scores.correction} "
    ) + (
        f"The tests cover the choice of patients and the spread between {runs} runs{fewer}."
        if runs > 1
        else "The tests cover the choice of patients, but not the luck of training."
    )


def _best_floor(scores: Scores) -> str:
    return "the best floor" if len(scores.floors) > 1 else "the floor"


def _subject(names: Sequence[str], singular: str, plural: str) -> str:
    return f"{_listed(names)} {singular if len(names) == 1 else plural}"


def _listed(names: Sequence[str], joint: str = "and") -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"]
    return listed(names, joint)


class IntervalPlot:
    """Each system's interval on one score, beside the floors'."""

    def __init__(self, scores: Scores, score: Score) -> None:
        self.score = score
        self.estimates = {n: scores.over_seeds(n, score.name) for n in ranking(scores, score)}
        floors = (estimate for name, estimate in self.estimates.items() if name in scores.floors)
        self.best_floor = next(floors, None)  # The ranking has the best first.
        ends = [end for e in self.estimates.values() for end in astuple(e) if not math.isnan(end)]
        self.ticks = _ticks(min(0, *ends), max(0, *ends))

    def place(self, value: float) -> str:
        """A value's place along the axis, in percent, so that the plot fits any width."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span both. Matplotlib's locators would cost `score` a second to import."""
    if low == high:
        return [0, 1]
    least = (high - low) / _MOST_STEPS
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
    return [step * i for i in range(math.floor(low / step), math.ceil(high / step) + 1)]

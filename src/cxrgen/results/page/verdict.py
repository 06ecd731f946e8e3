"""What was found, in a few sentences. Each rests on the tests of the table of comparisons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cxrgen.metrics.metric import Score
from cxrgen.metrics.schemas import SHUFFLED
from cxrgen.metrics.significance import SIGNIFICANCE
from cxrgen.results.scores import UNDECIDED, Scores, collapse
from cxrgen.results.table import ABOVE_FLOORS, BELOW_FLOOR, BETTER, WORSE

# Fixed beforehand, so that the verdict does not pick the scores that look best.
HEADLINE = ("f1_macro", "finding_f1", "cider")
_MOST_NAMES = 4


@dataclass(frozen=True)
class PageVerdict:
    summary: list[str]  # Sentences, of which the first can stand alone.
    by_score: dict[str, str]  # By the score's name.
    cautions: list[str]
    basis: str


def headline_scores(scores: Scores) -> list[Score]:
    """Those of HEADLINE that were measured or, with none, the first few that were."""
    measured = {
        name: score
        for name, score in scores.described.items()
        if score.compared and score.table != "probabilities" and ranking(scores, score)
    }
    return [measured[n] for n in HEADLINE if n in measured] or [*measured.values()][: len(HEADLINE)]


def ranking(scores: Scores, score: Score) -> dict[str, float]:
    """Each system and floor that has this score, the best first."""
    values = {name: scores.over_seeds(name, score.name).value for name in scores.systems}
    known = [each for each in values.items() if not math.isnan(each[1])]
    return dict(sorted(known, key=lambda each: each[1], reverse=score.better == "higher"))


def verdict(scores: Scores) -> PageVerdict:
    shown = headline_scores(scores)
    systems = [name for name in scores.systems if name not in scores.floors]
    return PageVerdict(
        _summary(scores, systems, shown),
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
        """One for the systems that stand so on the most scores, and one for all the others."""
        on = {
            system: [s.heading for s in shown if scores.standing(system, s.name) == standing]
            for system in systems
        }
        most = max(on.values(), key=len)
        first = [system for system in systems if most and on[system] == most]
        others = [system for system in systems if on[system] and system not in first]
        return [
            f"{_subject(names, singular, plural)} on "
            + (_listed(own) if all(on[name] == own for name in names) else "at least one score")
            + "."
            for names in filter(None, (first, others))
            for own in [on[names[0]]]
        ]

    every, any_floor = _floors(scores), _floors(scores, "a")
    nobody = f"{systems[0]} is not" if len(systems) == 1 else "No system is"
    wins = sentences(ABOVE_FLOORS, f"beats {every}", f"beat {every}")
    return [
        *(wins or [f"{nobody} shown to beat {every} on {any_score}."]),
        *sentences(BELOW_FLOOR, f"is worse than {any_floor}", f"are worse than {any_floor}"),
    ]


def _on_score(scores: Scores, score: Score) -> list[str]:
    values = ranking(scores, score)
    systems = [name for name in values if name not in scores.floors]
    floors = [name for name in values if name in scores.floors]
    leaders = [
        f"{names[0]} ({values[names[0]]:.3f}) leads the {kind}"
        if len(names) > 1
        else f"{names[0]} scores {values[names[0]]:.3f}"
        for kind, names in (("systems", systems), ("floors", floors))
        if names
    ]
    sentences = [f"{', and '.join(leaders)}."]

    def standing(kind: str) -> list[str]:
        return [name for name in systems if scores.standing(name, score.name) == kind]

    if above := standing(ABOVE_FLOORS):
        sentences.append(f"{_subject(above, 'beats', 'beat')} {_floors(scores)}.")
    if below := standing(BELOW_FLOOR):
        sentences.append(f"{_subject(below, 'is', 'are')} worse than {_floors(scores, 'a')}.")
    if undecided := standing(UNDECIDED):
        whether = _subject(undecided, "beats", "beat")
        sentences.append(f"Whether {whether} {_floors(scores)} is undecided.")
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
        seeds = scores.seeds_of[system]
        counts = (scores.estimate(system, seed, "distinct").value for seed in seeds)
        studies = scores.evaluation.studies
        return all(not math.isnan(count) and collapse(int(count), studies) for count in counts)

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
    caveats = {warning["system"] for warning in scores.evaluation.warnings}
    if warned := [name for name in scores.systems if name in caveats]:
        cautions.append(f"{_subject(warned, 'comes', 'come')} with a caveat, under the tables.")
    return cautions


def _basis(scores: Scores) -> str:
    own = scores.evaluation
    runs = scores.run_count()
    is_even = all(scores.run_count(system) == runs for system in scores.systems)
    fewer = "" if is_even else ", or between as many as a system has"
    return (
        f"To beat is to be ahead in a paired test on these {own.studies:,} "
        f"{'study' if own.studies == 1 else 'studies'}, with p below {SIGNIFICANCE} after Holm's "
        "correction for all the tests of the paired comparisons. "
    ) + (
        f"The tests cover the choice of patients and the spread between {runs} runs{fewer}."
        if runs > 1
        else "The tests cover the choice of patients, but not the luck of training."
    )


def _floors(scores: Scores, which: str = "every") -> str:
    return f"{which} floor" if len(scores.floors) > 1 else "the floor"


def _subject(names: Sequence[str], singular: str, plural: str) -> str:
    return f"{_listed(names)} {singular if len(names) == 1 else plural}"


def _listed(names: Sequence[str], joint: str = "and") -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"]
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

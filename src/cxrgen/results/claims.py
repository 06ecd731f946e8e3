"""The table of claims: for each, the paired test of two systems on one score, and its verdict."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from cxrgen.metrics.hrgr import ABNORMALITY_SCORES, AbnormalityTerms, TermTests
from cxrgen.metrics.metric import Score
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.significance import SIGNIFICANCE, PairedTest, holm
from cxrgen.results.rule_job import RuleJob, Tables
from cxrgen.results.scores import UNDECIDED, Scores, outcome
from cxrgen.results.settings import ClaimSettings
from cxrgen.results.table import BETTER, WARNING, WORSE, Estimate, Highlight, Row, Table

HOLDS, FAILS = "holds", "fails"
_VERDICTS = {BETTER: HOLDS, WORSE: FAILS, UNDECIDED: UNDECIDED}
_TITLE = "Claims"


def tabulate_claims(job: RuleJob) -> Tables:
    (scores, heading), tests = Scores.of(job), None
    if job.files["samples"]:  # The rule gives these only if a claim is on abnormality terms.
        terms = AbnormalityTerms(list(job.studies("train")["findings"]))
        unfitted = scores.evaluation.unfitted
        tests = TermTests(terms, scores.read_reports(job), job.params["resamples"], unfitted)
    claims = {name: ClaimSettings(**claim) for name, claim in job.params["claims"]}
    return {"claims": claims_table(scores, claims, tests)}, heading


def claims_table(
    scores: Scores, claims: Mapping[str, ClaimSettings], terms: TermTests | None = None
) -> Table:
    """A row for each rival and score of each claim. `terms` tests the ABNORMALITY_SCORES."""
    if not claims:
        return Table(_TITLE, [{"claim": "none"}], ["No claim names two of this cohort's systems."])
    described = {**DEFAULT_SCORES, **scores.described, **ABNORMALITY_SCORES}
    asked = [
        (name, claim.system, rival, described.get(score, Score(score, score)))
        for name, claim in claims.items()
        for rival in claim.beats
        for score in claim.scores
    ]
    tests = [
        terms.between(system, rival, score.name)
        if terms and score.name in ABNORMALITY_SCORES
        else _stored_test(scores, system, rival, score.name)
        for _, system, rival, score in asked
    ]
    corrected = holm(*np.array([(test.p_value, test.p_tail) for test in tests]).T)
    runs = [scores.run_count(system, rival) for _, system, rival, _ in asked]
    rows: list[Row] = [
        {
            "claim": name,
            "system": system,
            "against": rival,
            "score": score.heading,
            "runs": count,
            "effect": Estimate(*map(float, test[:3])),
            "p": float(test.p_value),
            "p, Holm": float(p),
            "verdict": _VERDICTS[outcome(score, test.difference, p)],
        }
        for (name, system, rival, score), test, p, count in zip(
            asked, tests, corrected, runs, strict=True
        )
    ]
    notes = _method_notes([score for *_, score in asked], int((~np.isnan(corrected)).sum()), runs)
    notes += [*_warnings(scores, claims), *_statements(claims)]
    decided = [
        Highlight(index, "effect", BETTER if row["verdict"] == HOLDS else WORSE)
        for index, row in enumerate(rows)
        if row["verdict"] != UNDECIDED
    ]
    return Table(_TITLE, rows, notes, decided)


def _stored_test(scores: Scores, system: str, rival: str, score: str) -> PairedTest:
    """The test over all runs, if there are several. A pair is stored in one order only."""
    tests = scores.evaluation.comparisons
    tests = tests[tests["metric"] == score].sort_values("seed", na_position="first")
    for first, second in ((system, rival), (rival, system)):
        found = tests[(tests["system"] == first) & (tests["against"] == second)]
        if len(found):
            test = PairedTest(*found.iloc[0][list(PairedTest._fields)])
            return test if first == system else test.reversed()
    return PairedTest(math.nan)


def _method_notes(shown: Sequence[Score], tested: int, runs: Sequence[int]) -> list[str]:
    lower = " and ".join(dict.fromkeys(s.heading for s in shown if s.better == "lower"))
    return [
        "Each row claims that the system beats the other. The effect is its score less the "
        "other's, with an uncorrected 95% interval by the paired test. "
        + (f"For {lower}, below zero is better. " if lower else "")
        + f"Holm's p-value is corrected for the number of claims tested here, {tested}. If it is "
        f"below {SIGNIFICANCE}, the claim holds where the system is ahead, and fails where it is "
        "behind. Otherwise it is undecided, and the interval says how large an effect could be.",
        *dict.fromkeys(
            f"A test of {count} runs covers the choice of patients and the spread between the runs."
            if count > 1
            else "Where there is one run, a verdict speaks of these very models. To judge their "
            "methods takes several seeds or folds."
            for count in runs
        ),
    ]


def _warnings(scores: Scores, claims: Mapping[str, ClaimSettings]) -> list[str]:
    """It takes little to beat a system that has collapsed."""
    named = {name for claim in claims.values() for name in (claim.system, *claim.beats)}
    return [
        f"Warning: {system} (seed {seed}) {warning}."
        for system, seed in scores.runs
        if system in named and (warning := scores.warnings(system, seed, [])[WARNING])
    ]


def _statements(claims: Mapping[str, ClaimSettings]) -> list[str]:
    return [
        " ".join(filter(None, [f"{name}:", claim.says, claim.source and f"({claim.source})"]))
        for name, claim in claims.items()
        if claim.says or claim.source
    ]

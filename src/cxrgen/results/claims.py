"""The table of claims: for each, the paired test of two systems on one score, and its verdict."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from cxrgen.metrics.hrgr import ABNORMALITY_SCORES, AbnormalityTerms, TermTests
from cxrgen.metrics.metric import Score
from cxrgen.metrics.registry import DEFAULT_SCORES
from cxrgen.metrics.significance import SIGNIFICANCE, PairedTest, holm
from cxrgen.results.published import papers_claims
from cxrgen.results.rule_job import RuleJob, Tables
from cxrgen.results.scores import UNDECIDED, Scores, outcome
from cxrgen.results.settings import ClaimSettings
from cxrgen.results.table import BETTER, WARNING, WORSE, Estimate, Highlight, Row, Table, listed

HOLDS, FAILS, SMALLER = "holds", "fails", "smaller than published"
_VERDICTS = {BETTER: HOLDS, WORSE: FAILS, UNDECIDED: UNDECIDED}
_TITLE = "Claims"
_POWER = 0.8  # The chance with which a run would have shown its `detectable` effect.


def tabulate_claims(job: RuleJob) -> Tables:
    (scores, heading), tests = Scores.of(job), None
    if job.files["samples"]:  # The rule gives these only if a claim is on abnormality terms.
        terms = AbnormalityTerms(list(job.studies("train")["findings"]))
        unfitted = scores.evaluation.unfitted
        tests = TermTests(terms, scores.read_reports(job), job.params["resamples"], unfitted)
    claims = {name: ClaimSettings(**claim) for name, claim in job.params["claims"]}
    table = claims_table(scores, claims, tests)
    of_papers = [row for row in table.rows if row["claim"] in papers_claims(claims)]
    if of_papers and job.paper:  # Phantoms, and other collections, reproduce no paper.
        summary = [*reproduction(of_papers), _scale(scores, of_papers, job.params["networks"])]
        table = replace(table, summary=summary)
    return {"claims": table}, heading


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
    tested, rows = int((~np.isnan(corrected)).sum()), list[Row]()
    runs = [scores.run_count(system, rival) for _, system, rival, _ in asked]
    for (name, system, rival, score), test, p, count in zip(
        asked, tests, corrected, runs, strict=True
    ):
        published = claims[name].published.get(rival, {}).get(score.name)
        verdict = _verdict(score, test, p, published)
        rows.append(
            {
                "claim": name,
                "system": system,
                "against": rival,
                "score": score.heading,
                "runs": count,
                "effect": Estimate(*map(float, test[:3])),
                "published": published,
                "p": float(test.p_value),
                "p, Holm": float(p),
                "verdict": verdict,
                "detectable": detectable(test, tested) if verdict == UNDECIDED else None,
            }
        )
    notes = _method_notes([score for *_, score in asked], tested, runs)
    notes += [*_warnings(scores, claims), *_statements(claims)]
    decided = [
        Highlight(index, "effect", BETTER if row["verdict"] == HOLDS else WORSE)
        for index, row in enumerate(rows)
        if row["verdict"] in (HOLDS, FAILS)
    ]
    return Table(_TITLE, rows, notes, decided)


def _verdict(score: Score, test: PairedTest, p: float, published: float | None) -> str:
    verdict = _VERDICTS[outcome(score, test.difference, p)]
    if verdict != UNDECIDED or published is None:
        return verdict
    most_favourable = test.high if score.sign > 0 else test.low
    return SMALLER if score.sign * (published - most_favourable) > 0 else UNDECIDED


def detectable(test: PairedTest, tested: int) -> float:
    """The size of a true effect that passes Holm's first step with the chance _POWER."""
    quantile = NormalDist().inv_cdf
    error = (test.high - test.low) / (2 * quantile(1 - SIGNIFICANCE / 2))
    return float(error * (quantile(1 - SIGNIFICANCE / (2 * max(tested, 1))) + quantile(_POWER)))


def reproduction(rows: Sequence[Row]) -> list[str]:
    """A sentence on the rows that hold, and one on the others."""
    held, failed, smaller, undecided = (
        [row for row in rows if row["verdict"] == verdict]
        for verdict in (HOLDS, FAILS, SMALLER, UNDECIDED)
    )
    others = [
        f"{len(group)} {singular if len(group) == 1 else plural} {how}"
        for group, singular, plural, how in (
            (failed, "goes", "go", f"the other way ({_leads(failed, 'loses to')})"),
            (smaller, "is", "are", SMALLER),
            (undecided, "is", "are", UNDECIDED),
        )
        if group
    ]
    return [
        f"Reproduced, in {len(held)} of the {len(rows)} published comparisons that were run: "
        f"{_leads(held, 'beats')}."
        if held
        else f"Reproduced: none of the {len(rows)} published comparisons that were run.",
        f"Not reproduced: {listed(others) or 'none'}.",
    ]


def _leads(rows: Sequence[Row], verb: str) -> str:
    """Such as "a beats b and c on CIDEr; b beats c on BLEU-4"."""
    scores_of_pair = defaultdict[tuple[str, str], list[str]](list)
    for row in rows:
        scores_of_pair[str(row["system"]), str(row["against"])].append(str(row["score"]))
    rivals = defaultdict[tuple[str, str], list[str]](list)
    for (system, rival), scores in scores_of_pair.items():
        rivals[system, listed(scores)].append(rival)
    return "; ".join(
        f"{system} {verb} {listed(names)} on {scores}" for (system, scores), names in rivals.items()
    )


def _scale(scores: Scores, rows: Sequence[Row], networks: Mapping[str, Mapping[str, str]]) -> str:
    """`networks` has the `size` and the `backbone` of each system that is a network."""
    named = dict.fromkeys(str(row[side]) for row in rows for side in ("system", "against"))
    runs = scores.run_count(*named)
    facts = [
        f"{scores.evaluation.studies:,} scored studies",
        f"{'one training run' if runs == 1 else f'{runs} training runs'} of each system",
    ]
    for fact, words in (("size", "networks of size {}"), ("backbone", "{} as the CNN branch")):
        if values := dict.fromkeys(networks[name][fact] for name in named if name in networks):
            facts.append(words.format(listed(list(values), "or")))
    return f"The scale: {listed(facts)}."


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
        "behind. Otherwise it is smaller than published if the interval falls short of the "
        "published effect, and else undecided. Detectable is about the smallest true effect that "
        f"this run would have shown, with a chance of {_POWER:.0%}.",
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

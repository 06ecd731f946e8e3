import math

import pytest

from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.schemas import SHUFFLED
from cxrgen.results.score_tables import clinical_table, language_table
from cxrgen.results.scores import collapse

FLOORS = ["constant", "nearest"]


def warnings(scores):
    return language_table(scores, {}).warnings


def test_good_system_has_no_warning_and_floors_are_not_judged(made_up):
    scores = made_up(floors=FLOORS, values={("constant", 0, "distinct"): 1})
    assert warnings(scores) == clinical_table(scores).warnings == []


@pytest.mark.parametrize(
    ("distinct", "studies", "said"),
    [
        (4, 590, "4 distinct reports"),
        (4, 100, "4 distinct reports"),
        (5, 100, ""),
        (1, 10, "one report"),
        (2, 10, ""),
        (1, 1, ""),
    ],
)
def test_collapse_is_one_report_or_fewer_than_one_for_twenty_studies(distinct, studies, said):
    assert collapse(distinct, studies) == said


def test_collapse_is_told_for_the_seed_that_collapsed(made_up):
    assert warnings(made_up(seeds=[0, 7], values={("ours", 7, "distinct"): 4})) == [
        "Warning: ours (seed 7) has collapsed to 4 distinct reports for 100 studies."
    ]


@pytest.mark.parametrize(
    "test",
    [(-0.1, 0.01), (0.1, 0.05), (math.nan, math.nan)],
    ids=["behind", "ahead by luck", "not measured"],
)
def test_system_that_is_not_clearly_ahead_of_a_floor_does_not_beat_it(made_up, test):
    scores = made_up(floors=FLOORS, seeds=[0, 1], tests={("ours", 1, "nearest", "cider"): test})
    assert warnings(scores) == ["Warning: ours (seed 1) does not beat nearest on CIDEr."]


def test_each_table_judges_by_its_own_metric(made_up):
    scores = made_up(tests={("ours", 0, SHUFFLED, "f1_macro"): (0.0, 0.5)})
    assert warnings(scores) == []
    assert clinical_table(scores).warnings == [
        "Warning: ours (seed 0) does not beat its shuffled reports on macro F1."
    ]


@pytest.mark.parametrize(
    ("test", "warned"), [((0.1, 0.01), True), ((-0.1, 0.01), False), ((0.1, 0.2), False)]
)
def test_only_more_contradictions_than_the_references_have_is_a_fault(made_up, test, warned):
    tests = {("ours", 0, rival, "contradictions"): test for rival in (REFERENCES, *FLOORS)}
    scores = made_up(floors=FLOORS, tests=tests)
    said = "Warning: ours (seed 0) contradicts itself more often than the references do."
    assert clinical_table(scores).warnings == [said] * warned
    assert warnings(scores) == []


def test_all_of_a_systems_faults_make_one_sentence(made_up):
    tests = {("ours", 0, rival, "cider"): (0.0, 1.0) for rival in (*FLOORS, SHUFFLED)}
    scores = made_up(["other", "ours"], FLOORS, values={("ours", 0, "distinct"): 1}, tests=tests)
    assert warnings(scores) == [
        "Warning: ours (seed 0) has collapsed to one report for 100 studies, and does not beat "
        "constant, nearest or its shuffled reports on CIDEr."
    ]

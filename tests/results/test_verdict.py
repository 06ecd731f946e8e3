"""The verdict, the highlights and the explanations, from made-up scores and tests."""

import math
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import plan

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.table import METHODS
from cxrgen.metrics.schemas import SHUFFLED
from cxrgen.metrics.settings import PRIMARY
from cxrgen.results.page.document import explain_system, explanations
from cxrgen.results.page.verdict import IntervalPlot, verdict
from cxrgen.results.published import published
from cxrgen.results.score_tables import score_tables
from cxrgen.results.table import SIGNS, Heading
from cxrgen.results.table_files import to_frame

# A difference, its p-value and Holm's.
AHEAD, BEHIND, BY_CHANCE = (0.1, 0.001, 0.02), (-0.1, 0.001, 0.02), (0.1, 0.01, 0.3)
FLOORS = ["constant", "nearest"]


@pytest.fixture(scope="module")
def scored(made_up):
    """`tests` are by system, rival and metric. Any other passes only until it is corrected."""

    def build(tests=(), systems=("ours",), floors=FLOORS, **given):
        pairs = product(systems, [*floors, SHUFFLED], PRIMARY)
        tests = {pair: AHEAD if pair[1] == SHUFFLED else BY_CHANCE for pair in pairs} | dict(tests)
        seed = None if len(given.get("seeds", ())) > 1 else 0
        stored = {(system, seed, *rest): test for (system, *rest), test in tests.items()}
        return made_up(systems, floors, tests=stored, **given)

    return build


def beats_floors(system, *metrics):
    return dict.fromkeys(product([system], FLOORS, metrics), AHEAD)


def highlighted(table, *names):
    return {
        (*(table.rows[row][name] for name in names), column, kind)
        for row, column, kind in table.highlights
    }


def test_tests_that_pass_only_uncorrected_decide_nothing(scored):
    found = verdict(scores := scored())
    assert found.summary[0] == "Nothing is decided."
    assert "Whether ours beats the best floor is undecided." in found.by_score["cider"]
    tables = score_tables(scores)
    assert highlighted(tables["language"]) == set()
    assert {rival for rival, *_ in highlighted(tables["comparisons"], "against")} == {SHUFFLED}


def test_system_must_beat_each_floor_that_it_was_tested_against(scored):
    one = {("ours", "constant", "cider"): AHEAD}
    assert verdict(scored(one)).summary == [
        "ours is not shown to beat the best floor on pooled finding F1, macro F1 or CIDEr."
    ]
    both = one | {("ours", "nearest", "cider"): AHEAD, ("ours", "nearest", "f1_macro"): BEHIND}
    assert verdict(scored(both)).summary == [
        "ours beats the best floor on CIDEr.",
        "ours is not shown to beat the best floor on pooled finding F1.",
        "ours is worse than the best floor on macro F1.",
    ]


def test_lead_over_the_floors_is_no_win_if_the_shuffled_reports_do_as_well(scored):
    found = verdict(
        scored(beats_floors("ours", "cider") | {("ours", SHUFFLED, "cider"): BY_CHANCE})
    )
    assert found.summary[0].startswith(
        "ours is not shown to beat the best floor and its own shuffled"
    )
    assert found.by_score["cider"].endswith("but not shown to need the films.")


def test_systems_are_credited_only_with_their_own_wins(scored):
    tests = beats_floors("a", "cider") | beats_floors("b", *PRIMARY) | beats_floors("c", "f1_macro")
    assert verdict(scored(tests, "abcd")).summary == [
        "b beats the best floor on pooled finding F1, macro F1 and CIDEr.",
        "a and c beat the best floor on at least one score.",
    ]


def test_lead_is_tested_in_either_order_and_is_not_claimed_over_an_untested_system(scored):
    values = {(name, 0, "cider"): value for name, value in zip("abcd", (1, 4, 3, 2), strict=True)}
    tests = {("a", "b", "cider"): BEHIND, ("b", "c", "cider"): BY_CHANCE}
    found = verdict(scored(tests, "abcd", values=values))
    assert found.summary[0].startswith("No system is shown to beat the best floor")
    assert found.by_score["cider"].startswith("b (4.000) leads the systems")
    assert found.by_score["cider"].endswith(
        "b beats a; it cannot be told from c; it was not tested against d."
    )


def test_a_tie_is_no_lead(scored):
    values = {("c", 0, "cider"): 0.1, ("a", 0, "cider"): 0.6004, ("nearest", 0, "cider"): 0.7}
    assert (
        verdict(scored(systems="abc", values=values))
        .by_score["cider"]
        .startswith(
            "a and b tie as the best systems (0.600), and nearest (0.700) leads the floors."
        )
    )


def test_the_best_possible_score_counts_the_observations_that_occur(scored):
    present = {name: {"support": 3} for name in OBSERVATIONS[:7]}
    assert verdict(scored(observations=present)).ceiling == (
        "A perfect system would score 1.000 on pooled finding F1, 0.500 on macro F1 (the "
        "references have only 7 of the 14 observations) and up to 10 on CIDEr."
    )


def test_every_csv_of_systems_marks_the_floors(scored):
    paper, heading = published("iu"), Heading({"data": "real"}, floors=FLOORS)
    kinds = {}
    for table in score_tables(scored(), paper).values():
        if "system" in table.columns:
            frame = to_frame(table, heading)
            kinds[table.title] = set(zip(frame["system"], frame["kind"], strict=True))
    assert {("ours", "system"), ("nearest", "floor")} < kinds["Clinical scores"]
    assert ("Full-ARL (published)", "published") in kinds["Language scores"]
    assert all((kind == "floor") == (name in FLOORS) for f in kinds.values() for name, kind in f)


def test_floors_alone_no_floor_and_no_test_are_each_said(scored, made_up):
    assert verdict(made_up([], FLOORS)).summary[0] == "Only floors were scored."
    assert "could be made" in verdict(made_up(["ours"], FLOORS)).summary[1]
    alone = verdict(scored({("a", "b", "cider"): AHEAD}, "ab", floors=[]))
    assert alone.summary[0].startswith("No floor was scored")


def test_score_that_was_not_measured_is_left_out(scored):
    values = {(name, 0, "cider"): math.nan for name in ("ours", *FLOORS)}
    found = verdict(scored(values=values))
    assert list(found.by_score) == ["finding_f1_pooled", "f1_macro"]
    assert "CIDEr" not in " ".join(found.summary)


def test_collapse_and_reports_that_fit_any_study_are_said(scored):
    blind = dict.fromkeys(product("bc", [SHUFFLED], PRIMARY), BY_CHANCE)
    blind["a", SHUFFLED, "cider"] = BY_CHANCE
    collapsed, unfitting = verdict(scored(blind, "abc", values={("c", 0, "distinct"): 1})).cautions
    assert collapsed.startswith("c has collapsed")
    assert unfitting.startswith("The reports of b are not shown to fit")


def test_with_several_seeds_means_are_judged_by_the_test_over_all_runs(scored):
    values = {("ours", 0, "cider"): 0.1, ("ours", 1, "cider"): 1.9}
    scores = scored(beats_floors("ours", "cider"), seeds=(0, 1), values=values)
    found = verdict(scores)
    assert found.by_score["cider"].startswith("ours scores 1.000")
    assert "spread between 2 runs" in found.basis
    assert highlighted(score_tables(scores)["language"], "system", "seed") == {
        ("ours", "mean of 2", "CIDEr", kind) for kind in ("best", "above")
    }


def test_best_follows_the_scores_direction_and_is_never_a_published_or_shuffled_value(scored):
    values = {("ours", 0, name): 0.1 for name in ("contradictions", "bleu_1", "cider_shuffled")}
    values |= {(name, 0, "cider"): 0.2 for name in FLOORS} | {("ours", 0, "cider"): 0.3}
    values["nearest", 0, "bleu_1"] = 0.6001  # It is shown as constant's is.
    tables = score_tables(scored(values=values), published("iu"))
    assert highlighted(tables["clinical"], "system") == {("ours", "contradictions", "best")}
    assert highlighted(tables["language"], "system") == {
        ("ours", "CIDEr", "best"),
        *((floor, "BLEU-1", "best") for floor in FLOORS),
    }


def test_difference_below_zero_is_better_where_lower_is(scored):
    tests = {("ours", "constant", metric): BEHIND for metric in ("contradictions", "cider")}
    found = highlighted(score_tables(scored(tests))["comparisons"], "against")
    assert {mark[1:] for mark in found if mark[0] == "constant"} == {
        ("contradictions", "better"),
        ("CIDEr", "worse"),
    }


@settings(max_examples=8)
@given(st.floats(-50, 50), st.floats(-50, 50))
def test_plots_axis_spans_zero_and_every_interval_in_a_few_ticks(made_up, ours, floor):
    values = {("ours", 0, "cider"): ours, ("constant", 0, "cider"): floor}
    scores = made_up(["ours"], ["constant"], values=values)
    ticks = IntervalPlot(scores, scores.described["cider"]).ticks
    assert ticks[0] - 1e-9 <= min(ours, floor) - 0.5 < max(ours, floor) + 0.5 <= ticks[-1] + 1e-9
    assert 0 in ticks
    assert 2 <= len(ticks) <= 6


def test_every_bundled_method_and_system_has_a_line_of_its_own():
    assert set(METHODS) <= set(explanations()["methods"])
    planned = plan()
    lines = {}
    for name in planned.config.systems:
        system = planned.lineups["demo"].configured[name]
        entry = {
            "method": system.method_name,
            **system.settings.model_dump(include=system.set_by_entry),
        }
        lines[name] = explain_system(entry)
    assert len(set(lines.values())) == len(lines)
    general = {explanations()["methods"][method]["any"] for method in ("supervised", "floor")}
    assert [name for name, line in lines.items() if line.text in general] == []


def test_plug_ins_method_is_not_taken_for_ours_by_a_setting_of_the_same_name():
    line = explain_system({"method": "mine", "decoder": "r2gen", "prompt": "long " * 50})
    assert line.text.startswith("A system of the method mine")
    assert line.settings == "decoder: r2gen"


@pytest.mark.parametrize(("lead", "standing"), [(2e-5, False), (-2e-5, False), (1e-3, True)])
def test_lead_that_rounds_to_zero_is_no_real_difference(scored, lead, standing):
    tests = dict.fromkeys(product(["ours"], FLOORS, ["cider"]), (lead, 0.001, 0.02))
    assert (scored(tests).standing("ours", "cider") in SIGNS) == standing

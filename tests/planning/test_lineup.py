import pytest
from plans import lineup

FLOORS = ["constant", "random", "nearest"]
ALWAYS = {"summary", "errors"} | {
    "language",
    "clinical",
    "comparisons",
    "observations",
    "probabilities",
    "funnel",
    "labels",
}


def test_floors_follow_the_systems_and_none_is_listed_twice():
    lined_up = lineup(systems=["random", "lrcn"])
    assert lined_up.systems("") == ["lrcn", "random", "constant", "nearest"]


@pytest.mark.parametrize("group", ["", "ablation", "hrgr", "sweep", "grid"])
def test_floors_join_every_comparison(group):
    lined_up = lineup()
    assert lined_up.systems(group)[-3:] == FLOORS
    assert all(rivals[-3:] == FLOORS for rivals in lined_up.baselines(group).values())


def test_cohort_that_lists_a_papers_method_compares_the_members_that_it_lists():
    lined_up = lineup(systems=["hrgr-agent", "mvh", "coatt"])
    assert lined_up.members("hrgr") == ["coatt", "hrgr-agent"]
    assert lined_up.scored_with("hrgr") == ""


def test_any_other_cohort_trains_the_whole_family_and_scores_it_apart():
    lined_up = lineup(systems=["no-arl", "lrcn"])
    assert lined_up.members("ablation") == ["no-arl", "arl-fd", "arl-ad", "full-arl"]
    assert lined_up.scored_with("ablation") == "ablation"


def test_reinforced_system_is_compared_with_its_base_only_if_that_is_scored_too():
    both, alone = (
        lineup(systems=names, floors=[]).baselines("")
        for names in (["no-arl", "full-arl"], ["full-arl"])
    )
    assert (both, alone) == ({"no-arl": [], "full-arl": ["no-arl"]}, {"full-arl": []})


def test_hybrid_is_tested_against_each_half():
    rivals = lineup().baselines("hrgr")["hrgr-agent"]
    assert {"hrg", "hrgr-generation", "hrgr-retrieval"} <= set(rivals)


@pytest.mark.parametrize(
    ("cohort", "tables", "figures"),
    [
        ({"systems": ["constant"]}, set(), []),
        ({"systems": ["lrcn"]}, {"complexity"}, []),
        ({"systems": ["hrg"]}, {"complexity", "templates"}, []),
        ({"systems": ["hrgr-agent"]}, {"complexity", "templates", "hrgr", "abnormalities"}, []),
        (
            {},
            {"complexity", "mlc", "claims"},
            ["discriminators", "training", "ablation", "rewards"],
        ),
        ({"systems": ["lrcn"], "extras": ["sweep"]}, {"complexity", "sweep"}, ["sweep"]),
        ({"systems": ["lrcn"], "extras": ["grid"]}, {"complexity", "backbones"}, []),
    ],
)
def test_cohort_gets_the_tables_and_figures_that_its_systems_can_fill(cohort, tables, figures):
    lined_up = lineup(**cohort)
    assert set(lined_up.tables()) == ALWAYS | tables
    assert lined_up.figures() == [*figures, "examples"]


def test_training_figure_starts_from_the_base_of_arl_even_if_it_is_not_listed():
    assert lineup(systems=["full-arl", "arl-ad"]).ablation_stages() == [
        "no-arl",
        "arl-ad",
        "full-arl",
    ]


def test_examples_show_the_papers_two_systems_else_the_first_two():
    assert lineup(systems=["lrcn", "full-arl", "no-arl"]).illustrated() == ["no-arl", "full-arl"]
    assert lineup(systems=["lrcn", "hrg", "mvh"]).illustrated() == ["lrcn", "hrg"]


def test_grounded_brings_its_curve_to_the_page_and_no_table_of_flops():
    alone = lineup(systems=["grounded"])
    assert alone.figures() == ["strictness", "examples"]
    assert "complexity" not in alone.tables()


def test_claim_applies_against_those_of_its_rivals_that_are_listed():
    claims = lineup(systems=["full-arl", "mvh", "hrg"]).claims
    assert {name: claim.beats for name, claim in claims.items()} == {
        "hou-language": ["mvh"],
        "hou-clinical": ["mvh"],
    }


def test_own_claims_are_added_and_null_drops_a_bundled_one():
    claim = {"system": "no-arl", "beats": "constant", "scores": "cider"}
    assert list(lineup(claims={"mine": claim}).claims) == ["hou-arl", "mine"]
    assert "claims" not in lineup(claims={"hou-arl": None}).tables()


def test_every_claimed_pair_is_tested_once():
    floors = {"system": "nearest", "beats": ["random", "lrcn"], "scores": "cider"}
    lined_up = lineup(systems=["arl-fd", "arl-ad", "full-arl", "lrcn"], claims={"floors": floors})
    tested = [{name, rival} for name, rivals in lined_up.baselines("").items() for rival in rivals]
    claimed = [{claim.system, rival} for claim in lined_up.claims.values() for rival in claim.beats]
    assert {"arl-ad", "arl-fd"} in claimed
    assert {tested.count(pair) for pair in claimed} == {1}

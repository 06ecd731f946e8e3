from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.cohorts.selection import choose_mesh_terms, select_studies
from cxrgen.cohorts.settings import SelectionSettings
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS

GOOD = {
    "findings": "One is here. Two is here. Three is here.",
    "views": ["frontal", "lateral"],
    "labels": {"Cardiomegaly": 1},
    "mesh": ["Heart"],
}
NORMAL = {"labels": {"No Finding": 1}}
FAULTS = {
    "frontal and lateral film": {"views": ["frontal", "frontal"]},
    "findings section": {"findings": " "},
    "at least 3 sentences": {"findings": "One is here. Two is here."},
    "an observation and a MeSH term": {"mesh": []},
}


def select(*changes, listed=None, find_broken=None, imported=None, **settings):
    """One study, S0, S1 and so on, for each set of changes to a good one."""
    table = pd.DataFrame([{"study_id": f"S{i}", **GOOD, **c} for i, c in enumerate(changes)])
    films = [
        (study.study_id, f"{study.study_id}-{n}", f"{study.study_id}-{n}.png", view)
        for study in table.itertuples()
        for n, view in enumerate(study.views)
    ]
    labels = pd.DataFrame(list(table["labels"]), columns=list(OBSERVATIONS))
    return select_studies(
        table.assign(patient_id=table["study_id"]),
        pd.DataFrame(films[::-1], columns=["study_id", "image_id", "path", "view"]),
        labels.assign(study_id=table["study_id"])[::-1],
        table[["study_id", "mesh"]],
        SelectionSettings(**{"min_mesh_count": 1} | settings),
        listed,
        find_broken,
        "own",
        imported,
    )


def kept(selection):
    return list(selection.selected["study_id"])


def test_collection_without_reports_needs_labels_and_leaves_the_unlabelled_blank():
    given = [{"Edema": 1, "Fracture": 0}, {}, {"Edema": -1, "Fracture": 0}, {"Edema": 0}]
    selection = select(*({"findings": "", "mesh": [], "labels": labels} for labels in given))
    assert selection.excluded.to_numpy().tolist() == [["S1", "labels"]]
    assert selection.selected["Edema"].tolist() == [True, True, False]
    assert selection.selected["Fracture"].tolist() == [False] * 3
    assert selection.selected["Cardiomegaly"].isna().all()


def test_each_of_the_papers_four_conditions_removes_its_own_study():
    selection = select({}, *FAULTS.values())
    assert kept(selection) == ["S0"]
    assert list(selection.excluded["study_id"]) == ["S1", "S2", "S3", "S4"]
    assert list(selection.excluded["step"]) == list(FAULTS)
    assert list(selection.funnel["remaining"]) == [5, 4, 3, 2, 1, 1]


def test_study_with_two_faults_is_counted_under_the_first():
    selection = select({}, {"views": [], "findings": ""})
    assert list(selection.excluded["step"]) == ["frontal and lateral film"]


def test_more_than_three_sentences_can_be_read_strictly():
    four = {"findings": GOOD["findings"] + " Four is here."}
    assert kept(select({}, four, min_sentences=4)) == ["S1"]


def test_first_film_of_each_view_is_taken():
    selected = select({"views": ["lateral", "frontal", "lateral", "frontal"]}).selected
    assert selected[["frontal", "lateral"]].to_numpy().tolist() == [["S0-1.png", "S0-0.png"]]


def test_with_any_view_a_lone_lateral_film_is_not_read_as_a_frontal_one():
    selection = select({"views": ["frontal"]}, {"views": ["lateral"]}, views="any")
    assert selection.selected[["frontal", "lateral"]].to_numpy().tolist() == [["S0-0.png"] * 2]
    assert selection.excluded.to_numpy().tolist() == [["S1", "a frontal film"]]


def test_with_any_view_a_lone_film_stands_for_both_to_keep_a_given_split_whole():
    views = [["frontal", "lateral"], ["frontal", "frontal"], ["lateral"], []]
    selection = select(
        *({"views": names} for names in views), views="any", listed=["S0", "S1", "S2", "S3"]
    )
    assert selection.selected[["frontal", "lateral"]].to_numpy().tolist() == [
        ["S0-0.png", "S0-1.png"],
        ["S1-0.png", "S1-0.png"],
        ["S2-0.png", "S2-0.png"],
    ]
    assert selection.excluded.to_numpy().tolist() == [["S3", "a film"]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("view", ["frontal", "lateral"])
def test_with_any_view_a_collection_may_lack_one_altogether(view):
    selected = select({"views": [view]}, views="any", listed=["S0"]).selected
    assert selected[["frontal", "lateral"]].to_numpy().tolist() == [["S0-0.png"] * 2]


def test_labels_need_not_be_required():
    assert kept(select({}, {"mesh": [], "labels": {}}, require_labels=False)) == ["S0", "S1"]


@pytest.mark.parametrize(("required", "expected"), [(True, ["S0"]), (False, ["S0", "S1"])])
def test_study_that_the_label_file_lacks_is_never_selected(required, expected):
    blank = {"labels": {}}
    selection = select({}, blank, blank, imported={"S0", "S1"}, require_labels=required)
    assert kept(selection) == expected
    assert selection.excluded.query("step == 'in the label file'")["study_id"].tolist() == ["S2"]
    assert "in the label file" not in set(select({}).funnel["step"])


def test_split_file_is_the_first_condition_and_the_others_still_hold():
    selection = select({}, {"views": []}, {"views": []}, listed={"S0", "S2", "S9"})
    assert kept(selection) == ["S0"]
    assert list(selection.excluded["step"]) == ["in the split file", "frontal and lateral film"]


def test_uncertain_counts_as_positive_and_blank_as_negative():
    studies = [{"labels": {"Edema": -1, "Fracture": 0}}, {}, {"labels": {"Edema": 0}}]
    selected = select(*studies).selected
    assert list(selected["study_id"]) == ["S0", "S1"]
    assert [name for name in OBSERVATIONS if selected[name][0]] == ["Edema"]
    assert kept(select(*studies, uncertain_is_positive=False)) == ["S1"]


def test_rare_mesh_term_is_not_a_label():
    assert kept(select({}, {"mesh": ["Rare"]}, {}, min_mesh_count=2)) == ["S0", "S2"]


@given(
    abnormal=st.integers(1, 12),
    normal=st.integers(0, 30),
    limit=st.sampled_from(["0.25", "0.5", "0.6"]),
)
def test_as_many_normals_are_kept_as_leave_their_share_below_the_limit(abnormal, normal, limit):
    selected = select(*[{}] * abnormal, *[NORMAL] * normal, max_normal_share=limit).selected
    allowed = max(n for n in range(normal + 1) if Fraction(n, n + abnormal) < Fraction(limit))
    assert (selected["Cardiomegaly"].sum(), selected["No Finding"].sum()) == (abnormal, allowed)


def test_share_of_one_keeps_every_normal():
    assert len(kept(select(*[NORMAL] * 5, max_normal_share=1))) == 5


def test_seed_decides_which_normals_are_kept():
    first, same, other = (kept(select(*[{}] * 4, *[NORMAL] * 30, seed=seed)) for seed in (0, 0, 1))
    assert first == same != other


@given(st.lists(st.sampled_from([{}, NORMAL, NORMAL, *FAULTS.values()]), max_size=20))
def test_funnel_accounts_for_every_study_once(changes):
    selection = select({}, *changes)
    funnel, total = selection.funnel.set_index("step"), len(changes) + 1
    everyone = [*kept(selection), *selection.excluded["study_id"]]
    assert sorted(everyone) == sorted(f"S{i}" for i in range(total))
    assert list(funnel["remaining"]) == list(total - funnel["removed"].cumsum())
    removed = funnel["removed"][funnel["removed"] > 0].to_dict()
    assert removed == selection.excluded["step"].value_counts().to_dict()
    assert list(selection.selected["image_row"]) == list(range(funnel["remaining"].iloc[-1]))


@pytest.mark.parametrize("step", FAULTS)
def test_empty_cohort_is_an_error_that_shows_the_funnel(step):
    with pytest.raises(CxrgenError, match=f"in the collection: 1;.* {step}: 0"):
        select(FAULTS[step])


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        ({"views": ["frontal"]}, "views"),
        ({"findings": "One is here."}, "min_sentences"),
        ({"mesh": []}, "require_labels"),
        (NORMAL, "max_normal_share"),
    ],
)
def test_empty_cohort_names_the_setting_that_emptied_it(change, setting):
    with pytest.raises(CxrgenError, match=rf"cohorts\.own\.selection\.{setting}"):
        select(change)


@given(abnormal=st.integers(0, 20), normal=st.integers(1, 20), size=st.integers(1, 45))
def test_sample_has_its_size_and_is_half_normal_as_far_as_the_studies_allow(abnormal, normal, size):
    settings = {"max_normal_share": 1, "sample": size, "sample_normal_share": 0.5}
    selection = select(*[{}] * abnormal, *[NORMAL] * normal, **settings)
    count, normals = len(selection.selected), selection.selected["No Finding"].sum()
    assert count == min(size, abnormal + normal) == selection.funnel["remaining"].iloc[-1]
    assert abs(2 * normals - count) <= 1 or normals == normal or count - normals == abnormal


def test_sample_keeps_the_share_of_normals_unless_told_otherwise_and_follows_its_seed():
    first, same, other = (select(*[{}] * 30, *[NORMAL] * 10, sample=8, seed=s) for s in (0, 0, 1))
    assert kept(first) == kept(same) != kept(other)
    assert first.selected["No Finding"].sum() == other.selected["No Finding"].sum() == 2


@given(broken=st.sets(st.integers(0, 29), max_size=15))
def test_only_the_samples_films_are_checked_and_a_broken_study_is_replaced(broken):
    asked = set()

    def find_broken(paths):
        asked.update(paths)
        return {f"S{number}-1.png" for number in broken} & set(paths)

    selection = select(*[{}] * 30, sample=10, find_broken=find_broken)
    unreadable = set(selection.excluded.query("step == 'readable films'")["study_id"])
    assert {path.split("-")[0] for path in asked} == {*kept(selection), *unreadable}
    assert len(kept(selection)) == 10
    assert unreadable <= {f"S{number}" for number in broken}
    assert not {f"S{number}" for number in broken} & set(kept(selection))
    assert set(kept(select(*[{}] * 30, sample=10))) <= {*kept(selection), *unreadable}
    assert selection.funnel["removed"].sum() == 20


@pytest.mark.parametrize(
    ("views", "films"),
    [
        ("both", [["S0-1.png", "S0-2.png"]]),
        ("any", [["S0-1.png", "S0-2.png"], ["S1-1.png", "S1-1.png"]]),
    ],
)
def test_broken_film_gives_way_to_another_of_its_study(views, films):
    selection = select(
        {"views": ["frontal", "frontal", "lateral"]},
        {},
        views=views,
        listed=["S0", "S1"],
        find_broken=lambda paths: {"S0-0.png", "S1-0.png"} & set(paths),
    )
    assert selection.selected[["frontal", "lateral"]].to_numpy().tolist() == films


def test_predicted_terms_come_from_the_training_split_with_the_threshold_scaled_to_it():
    mesh = [["Lung", "Heart"], ["Lung", "Heart"], ["Lung", "Rare"], *[["Held out"]] * 3]
    samples = pd.DataFrame({"mesh": mesh, "split": ["train"] * 3 + ["val", "test", "test"]})
    samples["findings"] = GOOD["findings"]
    assert choose_mesh_terms(samples, 4).to_numpy().tolist() == [["Lung", 3], ["Heart", 2]]
    with pytest.raises(CxrgenError, match=r"3 of the 3 training.*min_mesh_count to 6,"):
        choose_mesh_terms(samples, 7)
    assert choose_mesh_terms(samples, 6)["term"].tolist() == ["Lung"]
    with pytest.raises(CxrgenError, match=r"0 of the 3 training.*mesh settings"):
        choose_mesh_terms(samples.assign(mesh=[[]] * 6), 1)


def test_collection_without_reports_can_only_be_all_test_and_has_no_terms():
    samples = pd.DataFrame({"findings": "", "mesh": [[]] * 3, "split": ["train", "val", "test"]})
    assert choose_mesh_terms(samples.assign(split="test"), 5).empty
    with pytest.raises(CxrgenError, match=r"no reports.*cohorts.own.split to \{train: 0"):
        choose_mesh_terms(samples, 5, "own")

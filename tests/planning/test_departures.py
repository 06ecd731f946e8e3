from plans import lineup, plan

from cxrgen.planning.departures import DATA_SECTIONS, departures

# With these, a cohort is as Hou et al. have it.
COMMAND = {"method": "command", "command": "label {input} {output}"}
SOURCE = {"observations": COMMAND, "mesh": {"method": "mti", "mti_email": "me@example.org"}}
COHORT = {
    "source": "iu",
    "selection": {"min_sentences": 4},
    "word2vec": {"corpus": "all"},
    "mlc": {"class_weights": "as-printed"},
    "scoring": {"labeler": COMMAND},
}
ADAM = {"reinforcement": {"optimizer": "adam"}}
ABLATION = ["no-arl", "arl-fd", "arl-ad", "full-arl"]


def found(paper="hou", sections=(), source=SOURCE, entries=None, group="", **cohort):
    planned = plan(sources={"iu": source}, cohorts={"own": COHORT | cohort}, systems=entries or {})
    source = planned.config.sources[planned.config.cohorts["own"].source]
    return departures(planned.lineups["own"], source, paper, sections, group)


def test_papers_own_settings_have_no_departure():
    assert found() == []


def test_departure_gives_the_setting_our_value_and_the_papers():
    assert found(generator={"size": 256, "backbone": {"frozen": True}}, source={}) == [
        "labels.observations is builtin (paper: command)",
        "labels.mesh is builtin (paper: mti)",
        "generator.backbone.frozen is true (paper: false)",
        "generator.size is 256 (paper: 512)",
    ]


def test_table_lists_only_the_departures_behind_it():
    assert found(sections=DATA_SECTIONS, image_size=64, split={"val": 3}) == [
        "split.val is 3 (paper: 1)"
    ]


def test_split_file_is_named_without_its_folder():
    assert found(split_file="private/split.csv") == ["split_file is split.csv (paper: null)"]


def test_each_paper_has_its_own_settings():
    assert "split.val is 1 (paper: 2)" in found("hrgr", group="hrgr")


def test_override_of_the_papers_method_counts_as_that_methods_setting():
    assert found(overrides={"full-arl": ADAM}) == ["reinforcement.optimizer is adam (paper: sgd)"]
    departure = "reinforcement.optimizer is sgd (assumed: adam)"
    assert departure in found("hrgr", group="hrgr")
    assert departure not in found("hrgr", group="hrgr", overrides={"hrgr-agent": ADAM})


def test_override_of_another_of_the_papers_systems_is_listed_under_its_name():
    assert found(systems=ABLATION, overrides={"arl-fd": ADAM, "hrgr-agent": ADAM}) == [
        "reinforcement.optimizer of arl-fd is adam (paper: sgd)"
    ]


def test_override_that_restores_the_papers_value_leaves_the_other_systems_departing():
    restored = {"full-arl": {"reinforcement": {"optimizer": "sgd"}}}
    assert found(**ADAM, systems=ABLATION, overrides=restored) == [
        f"reinforcement.optimizer of {name} is adam (paper: sgd)" for name in ("arl-fd", "arl-ad")
    ]
    restored = {"no-arl": {"generator": {"word_dropout": 0}}}
    assert found(generator={"word_dropout": 0.5}, overrides=restored) == []


def test_random_weights_and_another_lambda_are_departures():
    entries = {"full-arl": {"fluency_weight": 0.2}}
    assert found(mlc=COHORT["mlc"] | {"backbone": {"pretrained": False}}, entries=entries) == [
        "mlc.backbone.pretrained is false (paper: true)",
        "fluency_weight is 0.2 (paper: 0.5)",
    ]


def test_mimic_is_held_to_the_papers_labels_and_sample_of_it():
    mimic = {"official_split": True, "observations": {"method": "official"}}
    planned = plan(sources={"mimic": mimic}, cohorts={"own": {"source": "mimic"}})
    assert departures(
        planned.lineups["own"], planned.config.sources["mimic"], "hou", DATA_SECTIONS
    ) == [
        "labels.mesh is builtin (paper: mti)",
        "selection.min_sentences is 3 (paper: 4)",
        "split_file is the official split (paper: null)",
        "vocabulary.min_count is 3 (paper: 5)",
        "selection.sample is null (paper: 19364)",
    ]


def test_override_of_a_listed_baseline_is_a_departure():
    assert found(systems=["no-arl", "arl-fd", "full-arl"], overrides={"arl-fd": ADAM}) == [
        "reinforcement.optimizer of arl-fd is adam (paper: sgd)"
    ]


def test_nlgr_ccr_has_its_own_optimiser_in_any_cohort():
    assert lineup().configured["nlgr-ccr"].settings.reinforcement.learning_rate == 5e-6
    assert "reinforcement.optimizer of nlgr-ccr is adam (paper: sgd)" in found(
        systems=["no-arl", "full-arl", "nlgr-ccr"]
    )


def test_cohort_without_a_papers_system_or_on_other_data_reproduces_no_paper():
    assert found(systems=["grounded"]) is found(systems=["constant"]) is found("hrgr") is None
    demo = plan()
    assert departures(demo.lineups["demo"], demo.config.sources["phantom"], "hou") is None
    mimic = plan(cohorts={"own": {"source": "mimic", "systems": ["hrgr-agent"]}})
    assert departures(mimic.lineups["own"], mimic.config.sources["mimic"], "hrgr") is None


def test_stage_that_did_not_run_is_no_departure():
    changed = {
        **ADAM,
        "discriminators": {"patience": 2},
        "entries": {"full-arl": {"fluency_weight": 0}},
    }
    assert len(found(**changed)) == 3
    assert found(systems=["no-arl"], **changed) == found(group="grid", **changed) == []
    assert found(systems=["no-arl", "hrgr-agent"], **changed) == [
        "reinforcement.optimizer is adam (paper: sgd)"
    ]
    assert found(overrides={"arl-fd": ADAM}) == []


def test_family_that_a_target_trains_counts_though_the_cohort_does_not_list_it():
    for group in ("ablation", "sweep"):
        assert found(systems=["grounded"], group=group, **ADAM) == [
            "reinforcement.optimizer is adam (paper: sgd)"
        ]


def test_limit_that_the_paper_does_not_state_is_called_assumed():
    assert found(reinforcement={"max_epochs": 5}, generator={"training": {"min_epochs": 3}}) == [
        "generator.training.min_epochs is 3 (paper: 1)",
        "reinforcement.max_epochs is 5 (assumed: 200)",
    ]

from plans import lineup, plan

VGG, RESNET = "vgg16.tv_in1k", "resnet152.tv_in1k"


def test_sweep_shares_the_ablations_checkpoints_and_adds_the_other_lambdas():
    cohort = lineup(lambda_sweep=[0, 0.3, 0.5, 1])
    assert cohort.sweep == {0: "arl-ad", 0.3: "arl-lambda-0.3", 0.5: "full-arl", 1: "arl-fd"}
    added = cohort.configured["arl-lambda-0.3"].settings
    assert (added.base, added.fluency_weight) == ("no-arl", 0.3)


def test_sweep_shares_no_checkpoint_that_was_trained_otherwise():
    overrides = {"full-arl": {"reinforcement": {"batch_size": 9}}}
    cohort = lineup(lambda_sweep=[0.5, 1], overrides=overrides)
    assert cohort.sweep == {0.5: "full-arl", 1: "arl-lambda-1"}
    assert cohort.configured["arl-lambda-1"].settings.reinforcement.batch_size == 9


def test_sweep_finds_a_shared_system_by_its_lambda_and_not_by_its_name():
    sweep = plan(systems={"full-arl": {"fluency_weight": 0.3}}).lineups["demo"].sweep
    assert (sweep[0.3], sweep[0.5]) == ("full-arl", "arl-lambda-0.5")


def test_grid_puts_each_backbone_in_each_branch_and_shares_the_cohorts_own_pair():
    cohort = lineup()
    settings = {name: cohort.configured[name].settings for name in cohort.grid}
    built = {(s.mlc.backbone.name, s.generator.backbone.name): name for name, s in settings.items()}
    assert list(built) == [(VGG, VGG), (VGG, RESNET), (RESNET, VGG), (RESNET, RESNET)]
    assert built[VGG, RESNET] == "no-arl"

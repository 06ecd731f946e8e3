from plans import lineup, plan

VGG, RESNET = "vgg16.tv_in1k", "resnet152.tv_in1k"


def test_sweep_shares_the_ablations_checkpoints_and_adds_the_other_lambdas():
    recipes = lineup(lambda_sweep=[0, 0.3, 0.5, 1]).recipes
    assert recipes.sweep == {0: "arl-ad", 0.3: "arl-lambda-0.3", 0.5: "full-arl", 1: "arl-fd"}
    added = recipes["arl-lambda-0.3"].entry
    assert (added.base, added.fluency_weight) == ("no-arl", 0.3)


def test_sweep_shares_no_checkpoint_that_was_trained_otherwise():
    overrides = {"full-arl": {"reinforcement": {"batch_size": 9}}}
    recipes = lineup(lambda_sweep=[0.5, 1], overrides=overrides).recipes
    assert recipes.sweep == {0.5: "full-arl", 1: "arl-lambda-1"}
    assert recipes["arl-lambda-1"].reinforcement.batch_size == 9


def test_sweep_finds_a_shared_system_by_its_lambda_and_not_by_its_name():
    sweep = plan(systems={"full-arl": {"fluency_weight": 0.3}}).lineups["demo"].recipes.sweep
    assert (sweep[0.3], sweep[0.5]) == ("full-arl", "arl-lambda-0.5")


def test_grid_puts_each_backbone_in_each_branch_and_shares_the_cohorts_own_pair():
    recipes = lineup().recipes
    built = {
        (recipes[name].mlc_backbone.name, recipes[name].generator.backbone.name): name
        for name in recipes.grid
    }
    assert list(built) == [(VGG, VGG), (VGG, RESNET), (RESNET, VGG), (RESNET, RESNET)]
    assert built[VGG, RESNET] == "no-arl"
    assert all(recipes[name].entry == recipes["no-arl"].entry for name in recipes.grid)


def test_override_changes_only_what_it_names_and_only_for_its_system():
    recipes = lineup(
        generator={"max_words": 7, "training": {"patience": 3}},
        overrides={"lrcn": {"generator": {"training": {"batch_size": 9}}}},
    ).recipes
    own, other = recipes["lrcn"].generator, recipes["att2in"].generator
    assert (own.max_words, own.training.patience, own.training.batch_size) == (7, 3, 9)
    assert other.training.batch_size == 20


def test_system_has_the_overridden_generator_of_its_base():
    recipes = lineup(overrides={"hrg": {"generator": {"max_words": 7}}}).recipes
    assert [recipes[name].generator.max_words for name in ("hrgr-agent", "hrgr-retrieval")] == [
        7,
        7,
    ]


def test_what_a_system_is_compared_with_is_no_part_of_its_recipe():
    before, after = (
        plan(systems={"full-arl": {"against": names}}).lineups["demo"].recipes["full-arl"]
        for names in ([], ["lrcn"])
    )
    assert before == after

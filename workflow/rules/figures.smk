# Figures, each as PNG and PDF, and the pages. A rule `plot_*` names the function in
# src/cxrgen/results/ that draws it from the rule's inputs and params.


rule plot_discriminators:
    """The discriminators' pre-training, for the first seed."""
    input:
        history=lambda job: outputs.discriminator_history(supply, job),
    output:
        figure_files("discriminators"),
    log:
        COHORT_LOGS / "plot_discriminators.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("hou.figures:plot_discriminators"),
        heading=lambda job: plan.first_fold_heading(job, group="ablation"),
        seed=lambda job: plan.cohort(job).seeds[0],
    script:
        "../scripts/write_figure.py"


rule plot_training:
    """CIDEr, loss and reward during training, for the first seed."""
    input:
        models=lambda job: plan.of_first_seed(job, MODEL, plan.lineup(job).ablation_stages()),
    output:
        figure_files("training"),
    log:
        COHORT_LOGS / "plot_training.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("hou.figures:plot_training"),
        heading=lambda job: plan.first_fold_heading(job, group="ablation"),
        seed=lambda job: plan.cohort(job).seeds[0],
        systems=lambda job: plan.lineup(job).ablation_stages(),
    script:
        "../scripts/write_figure.py"


rule plot_rewards:
    """Each reward's correlation with clinical F1 during reinforcement, for the first seed."""
    input:
        models=lambda job: plan.of_first_seed(job, MODEL, plan.lineup(job).rewarded()),
    output:
        figure_files("rewards"),
    log:
        COHORT_LOGS / "plot_rewards.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("figures:plot_rewards"),
        heading=plan.first_fold_heading,
        seed=lambda job: plan.cohort(job).seeds[0],
        systems=lambda job: plan.lineup(job).rewarded(),
    script:
        "../scripts/write_figure.py"


rule plot_tuning:
    """The histories of tuned and reinforced vision-language models, for the first seed."""
    input:
        models=lambda job: plan.of_first_seed(job, MODEL, plan.lineup(job).drawn_in("tuning")),
    output:
        figure_files("tuning"),
    log:
        COHORT_LOGS / "plot_tuning.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("figures:plot_tuning"),
        heading=plan.first_fold_heading,
        seed=lambda job: plan.cohort(job).seeds[0],
        systems=lambda job: plan.lineup(job).drawn_in("tuning"),
    script:
        "../scripts/write_figure.py"


rule plot_ablation:
    """Macro scores with neither, one and both discriminators."""
    input:
        unpack(lambda job: plan.score_files(job, "ablation")),
    output:
        figure_files("ablation"),
    log:
        COHORT_LOGS / "plot_ablation.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("hou.figures:plot_ablation"),
        **scored("ablation"),
    script:
        "../scripts/write_figure.py"


rule plot_sweep:
    """CIDEr and macro F1 against lambda."""
    input:
        unpack(lambda job: plan.score_files(job, "sweep")),
    output:
        figure_files("sweep"),
    log:
        COHORT_LOGS / "plot_sweep.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("hou.figures:plot_sweep"),
        **scored("sweep") | {"floors": []},
        weights=lambda job: outputs.sweep_weights(plan, job),
    script:
        "../scripts/write_figure.py"


rule plot_strictness:
    """Sensitivity against precision on the validation split, for the first seed."""
    input:
        models=lambda job: plan.of_first_seed(job, MODEL, [outputs.strictness_system(plan, job)]),
    output:
        figure_files("strictness"),
    log:
        COHORT_LOGS / "plot_strictness.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("figures:plot_strictness"),
        heading=plan.first_fold_heading,
        seed=lambda job: plan.cohort(job).seeds[0],
        system=lambda job: outputs.strictness_system(plan, job),
    script:
        "../scripts/write_figure.py"


rule plot_examples:
    """Four test studies with their films and reports."""
    input:
        samples=SAMPLES,
        films=FILMS,
        reports=lambda job: plan.of_first_seed(job, REPORTS, plan.lineup(job).illustrated()),
        concepts=lambda job: outputs.example_concepts(supply, job),
    output:
        figure_files("examples"),
    log:
        COHORT_LOGS / "plot_examples.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("hou.example_figure:plot_examples"),
        heading=plan.heading,
        split="test",
        seed=lambda job: plan.cohort(job).seeds[0],
        systems=lambda job: plan.lineup(job).illustrated(),
        rules=resource_digest("labeler"),
    script:
        "../scripts/write_figure.py"


rule write_page:
    """An offline page of the results, and one of the test studies, which holds patient data."""
    input:
        unpack(lambda job: outputs.page_inputs(plan, job)),
        unpack(plan.score_files),
        samples=SAMPLES,
        films=FILMS,
        reports=lambda job: plan.of_first_seed(job, REPORTS, plan.lineup(job).listed),
        labels=lambda job: plan.of_first_seed(
            job, REPORT_LABELS / "generated.parquet", plan.lineup(job).listed
        ),
        true_labels=lambda job: plan.of_first_seed(
            job, REPORT_LABELS / "reference.parquet", plan.lineup(job).listed[:1]
        ),
    output:
        PAGE,
        paths.STUDIES_PAGE,
    log:
        COHORT_LOGS / "write_page.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("write_page"),
    params:
        settings=lambda job: outputs.page_settings(plan, job),
        systems=lambda job: plan.lineup(job).trained,
        floors=lambda job: plan.lineup(job).floors,
        template=resource_digest("page", "labeler", "findings"),
        code=plan.code("write_page"),
    script:
        "../scripts/write_page.py"

# The `grounded` system, which reads several backbones' features and trains no network.


rule fit_grounded:
    """Fit the probes, and gather the training split's wording."""
    input:
        samples=SAMPLES,
        images=lambda job: grounded_images(plan, job),
        backbones=lambda job: grounded_weights(plan, job),
    output:
        directory(MODEL),
    log:
        COHORT_LOGS / "fit_grounded" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=plan.named(GroundedSystem),
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("fit_grounded"),
    params:
        **plan.stored("fit_grounded"),
        settings=lambda job: dump(plan.cohort(job).grounded),
        image_size=lambda job: plan.cohort(job).image_size,
        rules=resource_digest("labeler", "contradictions.yaml"),
    script:
        "../scripts/fit_grounded.py"


rule compose_reports:
    """The report of `grounded` for each study."""
    input:
        samples=SAMPLES,
        images=lambda job: grounded_images(plan, job),
        model=MODEL,
    output:
        REPORTS,
    log:
        COHORT / "{evaluation}logs" / "compose_reports" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=plan.named(GroundedSystem),
    conda:
        ENVIRONMENT
    resources:
        **needs.of("compose_reports"),
    params:
        split=plan.split,
        code=plan.code("compose_reports"),
    script:
        "../scripts/compose_reports.py"


rule plot_strictness:
    """Sensitivity against precision on the validation split, for the first seed."""
    input:
        lambda job: plan.of_first_seed(job, MODEL, plan.lineup(job).grounded or ["grounded"])[0],
    output:
        figure_files("strictness"),
    log:
        COHORT_LOGS / "plot_strictness.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        heading=plan.heading,
        seed=lambda job: plan.cohort(job).seeds[0],
        code=plan.code("plot_strictness"),
    script:
        "../scripts/plot_strictness.py"

# Reports and their scores, on the test split or under validation/.

from cxrgen.planning import scoring

with as_workflow_error():
    scoring.check_metrics(plan.config)


rule label_reports:
    """Label generated reports and their references with the same labeler."""
    input:
        reports=REPORTS,
        # The reference labels of a collection that has no reports.
        observations=lambda job: plan.source_file(job, "observations.parquet"),
    output:
        reference=REPORT_LABELS / "reference.parquet",
        generated=REPORT_LABELS / "generated.parquet",
    log:
        COHORT / "{evaluation}logs" / "label_reports" / "{system}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("label_reports"),
    params:
        settings=lambda job: dump_method(plan.cohort(job).scoring.labeler),
        rules=lambda job: rules_digest(plan.cohort(job).scoring.labeler, "labeler"),
        code=plan.code("label_reports"),
    script:
        "../scripts/label_reports.py"


rule score_reports:
    """Score the cohort's systems, or a group's, in one job, since METEOR is slow to start."""
    input:
        reports=lambda job: plan.of_runs(job, REPORTS),
        reference_labels=lambda job: plan.of_runs(job, REPORT_LABELS / "reference.parquet"),
        generated_labels=lambda job: plan.of_runs(job, REPORT_LABELS / "generated.parquet"),
        metric_models=supply.metric_files,
        groups=lambda job: scoring.groups_file(plan.config, plan.cohort(job)) or [],
        samples=lambda job: SAMPLES if plan.cohort(job).scoring.by else [],
        # R2Gen's references lose the words that are rare in training.
        training=lambda job: (
            plan.of_folds(job, FOLD_SAMPLES)[:1]
            if plan.cohort(job).scoring.tokens == "r2gen-original"
            else []
        ),
    output:
        scores=COHORT / "{evaluation}{group}scores.parquet",
        observation_scores=COHORT / "{evaluation}{group}observation_scores.parquet",
        comparisons=COHORT / "{evaluation}{group}comparisons.parquet",
        scoring=COHORT / "{evaluation}{group}scoring.parquet",
    log:
        COHORT / "{evaluation}{group}logs" / "score_reports.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("score_reports"),
    params:
        runs=plan.runs,
        unfitted=lambda job: plan.lineup(job).unfitted,
        baselines=lambda job: plan.lineup(job).baselines(plan.group(job)),
        settings=lambda job: dump(plan.cohort(job).scoring, "labeler", "by_file"),
        floors=lambda job: plan.lineup(job).floors,
        encoding=lambda job: scoring.groups_encoding(plan.config, plan.cohort(job)),
        labeler=lambda job: plan.cohort(job).scoring.labeler.name,
        rules=lambda job: dump(plan.cohort(job).scoring.labeler)["rules"],
        plugins=lambda job: scoring.plugged_metrics(plan.config, plan.cohort(job)),
        wording=lambda job: scoring.resources_digest(plan.config, plan.cohort(job)),
        meteor=lambda job: not job.group,  # No table of a group shows it.
        java=HAS_JAVA,
        code=plan.code("score_reports"),
    script:
        "../scripts/score_reports.py"

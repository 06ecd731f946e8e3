"""Reports and their scores, on the test split or under validation/."""

REPORTS = COHORT / "{evaluation}reports" / "{system}" / "seed{seed}.parquet"
REPORT_LABELS = COHORT / "{evaluation}report_labels" / "{system}" / "seed{seed}"


rule generate_reports:
    """A system's greedy report for each study."""
    input:
        samples=SAMPLES,
        images=lambda job: plan.images(job, "generator"),
        concepts=MLC / "concepts.parquet",
        model=MODEL,
    output:
        REPORTS,
    log:
        COHORT / "{evaluation}logs" / "generate_reports" / "{system}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    params:
        split=lambda job: "val" if job.evaluation else "test",
        code=lambda job: plan.code("generate_reports", job.system),
    script:
        "../scripts/generate_reports.py"


rule label_reports:
    """Label generated reports and their references with the same labeler."""
    input:
        reports=REPORTS,
    output:
        reference=REPORT_LABELS / "reference.parquet",
        generated=REPORT_LABELS / "generated.parquet",
    log:
        COHORT / "{evaluation}logs" / "label_reports" / "{system}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    params:
        settings=lambda job: dump_method(plan.cohort(job).scoring.labeler),
        rules=lambda job: rules_digest(plan.cohort(job).scoring.labeler, "labeler"),
        code=plan.code("label_reports"),
    script:
        "../scripts/label_reports.py"


rule score_reports:
    """Score all systems in one job, since METEOR is slow to start."""
    input:
        reports=lambda job: plan.of_runs(job, REPORTS),
        reference_labels=lambda job: plan.of_runs(job, REPORT_LABELS / "reference.parquet"),
        generated_labels=lambda job: plan.of_runs(job, REPORT_LABELS / "generated.parquet"),
    output:
        scores=COHORT / "{evaluation}scores.parquet",
        observation_scores=COHORT / "{evaluation}observation_scores.parquet",
        comparisons=COHORT / "{evaluation}comparisons.parquet",
        scoring=COHORT / "{evaluation}scoring.parquet",
    log:
        COHORT / "{evaluation}logs" / "score_reports.log",
    conda:
        ENVIRONMENT
    params:
        runs=plan.runs,
        baselines=plan.baselines,
        settings=lambda job: dump(plan.cohort(job).scoring, "labeler"),
        labeler=lambda job: plan.cohort(job).scoring.labeler.method,
        java=java_available(),
        code=plan.code("score_reports"),
    script:
        "../scripts/score_reports.py"

# Tables, each as CSV and Markdown.

PUBLISHED_DIGEST = content_digest(RESOURCES / "published.yaml")


rule tabulate_cohort:
    """The funnel and the label counts, beside the paper's."""
    input:
        samples=SAMPLES,
        funnel=COHORT / "funnel.parquet",
        vocabulary=COHORT / "vocabulary.parquet",
        mesh_terms=COHORT / "mesh_terms.parquet",
        set_aside=lambda job: [plan.source_file(job, f"set_aside/{stage}.parquet") for stage in ("parse", "views")],
    output:
        funnel=table_files(COHORT / "tables" / "funnel"),
        labels=table_files(COHORT / "tables" / "labels"),
    log:
        COHORT_LOGS / "tabulate_cohort.log",
    conda:
        ENVIRONMENT
    params:
        reader=lambda job: plan.source(job).reader,
        published=PUBLISHED_DIGEST,
        labeler=lambda job: plan.source(job).observations.method,
        code=plan.code("tabulate_cohort"),
    script:
        "../scripts/tabulate_cohort.py"


rule tabulate_mlc:
    """How well the MLC branch ranks each observation."""
    input:
        samples=SAMPLES,
        concepts=lambda job: expand(MLC / "concepts.parquet", cohort=job.cohort, seed=plan.cohort(job).seeds),
    output:
        mlc=table_files(COHORT / "{evaluation}tables" / "mlc"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_mlc.log",
    conda:
        ENVIRONMENT
    params:
        split=lambda job: "val" if job.evaluation else "test",
        seeds=lambda job: plan.cohort(job).seeds,
        reader=lambda job: plan.source(job).reader,
        labeler=lambda job: plan.source(job).observations.method,
        code=plan.code("tabulate_mlc"),
    script:
        "../scripts/tabulate_mlc.py"


rule tabulate_scores:
    """Language and clinical scores, and the paired comparisons."""
    input:
        scores=COHORT / "{evaluation}scores.parquet",
        observation_scores=COHORT / "{evaluation}observation_scores.parquet",
        comparisons=COHORT / "{evaluation}comparisons.parquet",
        scoring=COHORT / "{evaluation}scoring.parquet",
    output:
        language=table_files(COHORT / "{evaluation}tables" / "language"),
        clinical=table_files(COHORT / "{evaluation}tables" / "clinical"),
        observations=table_files(COHORT / "{evaluation}tables" / "observations"),
        comparisons=table_files(COHORT / "{evaluation}tables" / "comparisons"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_scores.log",
    conda:
        ENVIRONMENT
    params:
        split=lambda job: "val" if job.evaluation else "test",
        reader=lambda job: plan.source(job).reader,
        published=PUBLISHED_DIGEST,
        code=plan.code("tabulate_scores"),
    script:
        "../scripts/tabulate_scores.py"

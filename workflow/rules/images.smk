# Films and features. They follow the selection, so a new split or seed leaves them alone.


rule pack_films:
    """Decode each selected film once."""
    input:
        selected=COHORT / "selected.parquet",
    output:
        FILMS,
    log:
        COHORT_LOGS / "pack_films.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("pack_films"),
    params:
        size=lambda job: plan.cohort(job).image_size,
        code=plan.code("pack_films"),
    script:
        "../scripts/pack_films.py"


rule fetch_backbone:
    """Store a backbone's starting weights."""
    input:
        lambda job: plan.backbones[job.backbone].weights or [],
    output:
        BACKBONE,
    log:
        RESULTS / "backbones" / "logs" / "{backbone}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda job: dump(plan.backbones[job.backbone]),
        code=plan.code("fetch_backbone"),
    script:
        "../scripts/fetch_backbone.py"


rule cache_features:
    """Run a frozen backbone over every film."""
    input:
        films=FILMS,
        backbone=BACKBONE,
    output:
        FEATURES,
    log:
        COHORT_LOGS / "cache_features" / "{views}{backbone}.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("cache_features"),
    params:
        settings=lambda job: dump(plan.backbones[job.backbone]),
        code=plan.code("cache_features"),
    script:
        "../scripts/cache_features.py"

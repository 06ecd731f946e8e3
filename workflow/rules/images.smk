# Films and features. They follow the selection, and come from the source's cache where they can.


rule pack_films:
    """Put the selected films in one array."""
    input:
        selected=COHORT / "selected.parquet",
    output:
        paths.SIZED_FILMS,
    log:
        COHORT_LOGS / "{size}pack_films.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("pack_films"),
    params:
        size=supply.image_size,
        cache=plan.cache,
        code=plan.code("pack_films"),
    script:
        "../scripts/pack_films.py"


rule fetch_backbone:
    """Store a backbone's starting weights."""
    input:
        lambda job: starting_files(supply.weights[job.weights]),
    output:
        paths.BACKBONE,
    log:
        RESULTS / "backbones" / "logs" / "{weights}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda job: dump(supply.weights[job.weights], *paths.POOLING),
        code=plan.code("fetch_backbone"),
    script:
        "../scripts/fetch_backbone.py"


rule cache_features:
    """Put a frozen backbone's features of those films in one array."""
    input:
        films=paths.SIZED_FILMS,
        backbone=lambda job: weights_file(supply.backbones[job.backbone]),
    output:
        paths.FEATURES,
    log:
        COHORT_LOGS / "{size}cache_features" / "{views}{backbone}.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("cache_features"),
    params:
        settings=lambda job: dump(supply.backbones[job.backbone]),
        cache=plan.cache,
        code=plan.code("cache_features"),
    script:
        "../scripts/cache_features.py"

# Films and features. They lie in the source's cache, and a cohort has an index of its own rows.


rule pack_films:
    """Decode the selected films, and index them."""
    input:
        selected=COHORT / "selected.parquet",
        added=lambda job: added.files(plan.config, job, "selected.parquet"),
    output:
        paths.SIZED_FILMS,
    log:
        COHORT_LOGS / "{size}pack_films.log",
    priority: BEFORE_TRAINING
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("pack_films"),
    params:
        size=supply.image_size,
        cache=plan.cache,
        added_caches=lambda job: added.caches(plan.config, job),
        code=plan.code("pack_films"),
    script:
        "../scripts/pack_films.py"


rule export_films:
    """Copy those films into one array, for another program or machine. No other rule needs it."""
    input:
        paths.SIZED_FILMS,
    output:
        paths.SIZED_FILMS.with_suffix(".npy"),
    log:
        COHORT_LOGS / "{size}export_films.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=plan.code("export_films"),
    script:
        "../scripts/export_films.py"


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
    """Compute a frozen backbone's features of those films, and index them."""
    input:
        films=paths.SIZED_FILMS,
        backbone=lambda job: weights_file(supply.backbones[job.backbone]),
    output:
        paths.FEATURES,
    log:
        COHORT_LOGS / "{size}cache_features" / "{views}{backbone}.log",
    priority: BEFORE_TRAINING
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

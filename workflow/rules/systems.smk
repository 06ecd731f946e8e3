# One rule fits and one generates, whatever the method. The others are stages that systems share.

from cxrgen.planning.supply import LANGUAGE_MODEL


rule fit_model:
    """Fit a system by its method."""
    input:
        unpack(supply.to_fit),
    output:
        directory(MODEL),
    log:
        FOLD_LOGS / "fit_model" / "{system}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("fit_model"),
    params:
        **plan.stored("fit_model", "cxrgen.methods.side_files:write_side_files"),
        system=lambda job: plan.system(job).as_parameter(),
        decoding=supply.decoding,
        rules=lambda job: resource_digest(*plan.system(job).needs.resources),
    script:
        "../scripts/fit_model.py"


rule generate_reports:
    """A system's report for each study. Under cross-validation, each fold's model writes its own."""
    input:
        unpack(supply.to_generate),
    output:
        REPORTS,
    log:
        COHORT / "{evaluation}logs" / "generate_reports" / "{system}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("generate_reports"),
    params:
        split=plan.split,
        unfitted=supply.unfitted,
        cautions=supply.cautions,
        decoding=supply.decoding,
        cache=plan.cache,
        rules=lambda job: resource_digest(*plan.system(job).needs.resources),
        code=lambda job: plan.code("generate_reports", job),
    script:
        "../scripts/generate_reports.py"


rule fetch_language_model:
    """Store a language model's starting weights and its tokeniser."""
    input:
        lambda job: checkpoint_files(supply.language_models[job.language_model]),
    output:
        directory(LANGUAGE_MODEL),
    log:
        LANGUAGE_MODEL.parent / "logs" / "{language_model}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        name=lambda job: supply.language_models[job.language_model],
        code=plan.code("fetch_language_model"),
    script:
        "../scripts/fetch_language_model.py"


rule train_mlc:
    """Train the MLC branch, then predict every study's concepts once."""
    input:
        samples=FOLD_SAMPLES,
        mesh_terms=paths.MESH_TERMS,
        images=supply.mlc_images,
        films=supply.mlc_films,
        backbone=lambda job: weights_file(supply.mlc(job).backbone),
    output:
        weights=paths.MLC / "weights.safetensors",
        history=paths.MLC / "history.parquet",
        concepts=paths.MLC / "concepts.parquet",
    log:
        FOLD_LOGS / "train_mlc" / "{mlc}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("train_mlc"),
    params:
        **plan.stored("train_mlc", backbones=lambda job: [supply.mlc(job).backbone]),
        model=lambda job: dump(supply.mlc(job), "training"),
        schedule=lambda job: dump(supply.mlc(job).training),
    script:
        "../scripts/train_mlc.py"


rule pool_concepts:
    """Under cross-validation: each study's concepts from the fold that holds it out."""
    input:
        samples=lambda job: plan.of_folds(job, FOLD_SAMPLES),
        concepts=lambda job: plan.of_folds(
            job, paths.MLC / "concepts.parquet", mlc=job.mlc, seed=job.seed
        ),
    output:
        paths.POOLED_CONCEPTS,
    log:
        COHORT / "{evaluation}logs" / "pool_concepts" / "{mlc}" / "seed{seed}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        split=plan.split,
        code=plan.code("pool_folds"),
    script:
        "../scripts/pool_folds.py"


rule train_discriminators:
    """Pre-train both discriminators against a system's sampled reports."""
    input:
        unpack(supply.to_read),
        model=MODEL,
        embeddings=supply.embeddings,
    output:
        weights=paths.DISCRIMINATORS / "weights.safetensors",
        history=paths.DISCRIMINATORS / "history.parquet",
    log:
        FOLD_LOGS / "train_discriminators" / "{system}{variant}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("train_discriminators"),
    params:
        **plan.stored("train_discriminators"),
        schedule=lambda job: dump(supply.discriminators(job)),
    script:
        "../scripts/train_discriminators.py"

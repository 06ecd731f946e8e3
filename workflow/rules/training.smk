# The training stages. Each kind of system has one rule that makes its model folder.


rule train_mlc:
    """Train the MLC branch, then predict every study's concepts once."""
    input:
        samples=SAMPLES,
        mesh_terms=COHORT / "mesh_terms.parquet",
        images=lambda job: plan.images(job, plan.backbones[job.backbone]),
        backbone=BACKBONE,
    output:
        weights=MLC / "weights.safetensors",
        history=MLC / "history.parquet",
        concepts=MLC / "concepts.parquet",
    log:
        COHORT_LOGS / "train_mlc" / "{backbone}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("train_mlc"),
    params:
        **plan.stored("train_mlc"),
        model=lambda job: plan.mlc_model(job, plan.backbones[job.backbone]),
        schedule=lambda job: dump(plan.cohort(job).mlc.training),
    script:
        "../scripts/train_mlc.py"


rule train_generator:
    """Train an encoder and decoder by cross-entropy."""
    input:
        samples=SAMPLES,
        images=plan.system_images,
        concepts=plan.concepts,
        mesh_terms=COHORT / "mesh_terms.parquet",
        vocabulary=COHORT / "vocabulary.parquet",
        embeddings=COHORT / "embeddings.parquet",
        templates=plan.templates,
        mlc=lambda job: plan.mlc_file(job, plan.mlc_backbone(job), "weights.safetensors", job.seed),
        mlc_backbone=lambda job: plan.weights(plan.mlc_backbone(job)),
        backbone=lambda job: plan.weights(plan.backbone(job)),
    output:
        directory(MODEL),
    log:
        COHORT_LOGS / "train_generator" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=plan.named(SupervisedSystem),
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("train_generator"),
    params:
        **plan.stored("train_generator"),
        architecture=lambda job: plan.architecture(job, job.system),
        schedule=lambda job: dump(plan.recipe(job).generator.training),
    script:
        "../scripts/train_generator.py"


rule train_discriminators:
    """Pre-train both discriminators against a system's sampled reports."""
    input:
        samples=SAMPLES,
        images=plan.system_images,
        concepts=plan.concepts,
        model=MODEL,
        embeddings=COHORT / "embeddings.parquet",
    output:
        weights=DISCRIMINATORS / "weights.safetensors",
        history=DISCRIMINATORS / "history.parquet",
    log:
        COHORT_LOGS / "train_discriminators" / "{system}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("train_discriminators"),
    params:
        **plan.stored("train_discriminators"),
        schedule=lambda job: dump(plan.cohort(job).discriminators),
    script:
        "../scripts/train_discriminators.py"


rule reinforce:
    """Train a system's base further by policy gradient."""
    input:
        samples=SAMPLES,
        images=plan.system_images,
        concepts=plan.concepts,
        base=lambda job: plan.of_base(job, MODEL),
        discriminators=plan.discriminators,
    output:
        directory(MODEL),
    log:
        COHORT_LOGS / "reinforce" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=plan.named(ReinforcedSystem),
    conda:
        ENVIRONMENT
    threads: plan.threads
    resources:
        **needs.of("reinforce"),
    params:
        **plan.stored("reinforce"),
        entry=lambda job: dump(plan.recipe(job).entry),
        schedule=lambda job: dump(plan.recipe(job).reinforcement),
        needs=plan.reward_needs,
    script:
        "../scripts/reinforce.py"


rule keep_retrieved:
    """A hybrid system with its generated sentences left out. Trains nothing."""
    input:
        base=lambda job: plan.of_base(job, MODEL),
    output:
        directory(MODEL),
    log:
        COHORT_LOGS / "keep_retrieved" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=plan.named(MaskedSystem),
    conda:
        ENVIRONMENT
    resources:
        **needs.of("keep_retrieved"),
    params:
        **plan.stored("keep_retrieved"),
    script:
        "../scripts/keep_retrieved.py"


rule fit_floor:
    """Store the training reports that a floor hands out."""
    input:
        samples=SAMPLES,
        images=plan.system_images,
        backbone=lambda job: plan.weights(plan.backbone(job)),
    output:
        directory(MODEL),
    log:
        COHORT_LOGS / "fit_floor" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=plan.named(FloorSystem),
    conda:
        ENVIRONMENT
    resources:
        **needs.of("fit_floor"),
    params:
        **plan.stored("fit_floor"),
        floor=plan.floor,
    script:
        "../scripts/fit_floor.py"

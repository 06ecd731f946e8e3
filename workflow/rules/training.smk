"""The four training stages of Hou et al."""


rule train_mlc:
    """Train the MLC branch, then predict every study's concepts once."""
    input:
        samples=SAMPLES,
        mesh_terms=COHORT / "mesh_terms.parquet",
        images=lambda job: plan.images(job, "mlc"),
        backbone=lambda job: plan.backbone_file(job, "mlc"),
    output:
        weights=MLC / "weights.safetensors",
        history=MLC / "history.parquet",
        concepts=MLC / "concepts.parquet",
    log:
        COHORT_LOGS / "train_mlc" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    params:
        model=lambda job: dump(plan.cohort(job).mlc, "training"),
        schedule=lambda job: dump(plan.cohort(job).mlc.training),
        code=plan.code("train_mlc"),
    script:
        "../scripts/train_mlc.py"


rule train_generator:
    """Train an encoder and decoder by cross-entropy."""
    input:
        samples=SAMPLES,
        images=lambda job: plan.images(job, "generator"),
        concepts=MLC / "concepts.parquet",
        mesh_terms=COHORT / "mesh_terms.parquet",
        vocabulary=COHORT / "vocabulary.parquet",
        embeddings=COHORT / "embeddings.parquet",
        mlc=MLC / "weights.safetensors",
        mlc_backbone=lambda job: plan.backbone_file(job, "mlc"),
        backbone=lambda job: plan.backbone_file(job, "generator"),
    output:
        directory(MODEL),
    log:
        COHORT_LOGS / "train_generator" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=any_of(plan.supervised),
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    params:
        parts=lambda job: dump(plan.supervised[job.system]),
        mlc=lambda job: dump(plan.cohort(job).mlc, "training"),
        model=lambda job: dump(plan.cohort(job).generator, "training"),
        image_size=lambda job: plan.cohort(job).image_size,
        schedule=lambda job: dump(plan.cohort(job).generator.training),
        code=lambda job: plan.code("train_generator", job.system),
    script:
        "../scripts/train_generator.py"


rule train_discriminators:
    """Pre-train both discriminators against a system's sampled reports."""
    input:
        samples=SAMPLES,
        images=lambda job: plan.images(job, "generator"),
        concepts=MLC / "concepts.parquet",
        model=MODEL,
        embeddings=COHORT / "embeddings.parquet",
    output:
        weights=DISCRIMINATORS / "weights.safetensors",
        history=DISCRIMINATORS / "history.parquet",
    log:
        COHORT_LOGS / "train_discriminators" / "{system}" / "seed{seed}.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    params:
        schedule=lambda job: dump(plan.cohort(job).discriminators),
        code=lambda job: plan.code("train_discriminators", job.system),
    script:
        "../scripts/train_discriminators.py"


rule reinforce:
    """Train a system's base further by policy gradient."""
    input:
        samples=SAMPLES,
        images=lambda job: plan.images(job, "generator"),
        concepts=MLC / "concepts.parquet",
        base=lambda job: plan.of_base(job, MODEL),
        discriminators=lambda job: plan.of_base(job, DISCRIMINATORS / "weights.safetensors"),
    output:
        directory(MODEL),
    log:
        COHORT_LOGS / "reinforce" / "{system}" / "seed{seed}.log",
    wildcard_constraints:
        system=any_of(plan.reinforced),
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    params:
        entry=lambda job: dump(plan.reinforced[job.system]),
        schedule=lambda job: dump(plan.cohort(job).reinforcement),
        mismatched_negatives=lambda job: plan.cohort(job).discriminators.mismatched_negatives,
        code=lambda job: plan.code("reinforce", job.system),
    script:
        "../scripts/reinforce.py"

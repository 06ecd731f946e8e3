# One selection and split of a source, and what is fitted to its training text.

from cxrgen.planning.sources import selected_films_mark


rule select_studies:
    """Apply the paper's four conditions, under-sample the normals, and draw a readable sample."""
    input:
        studies=lambda job: plan.source_file(job, "studies.parquet"),
        views=lambda job: plan.source_file(job, "views.parquet"),
        observations=lambda job: plan.source_file(job, "observations.parquet"),
        mesh=lambda job: plan.source_file(job, "mesh.parquet"),
        set_aside=lambda job: plan.source_file(job, "set_aside/parse.parquet"),
        split_file=plan.split_file,
    output:
        selected=COHORT / "selected.parquet",
        funnel=COHORT / "funnel.parquet",
        excluded=COHORT / "excluded.parquet",
        set_aside=COHORT / "set_aside.parquet",
    log:
        COHORT_LOGS / "select_studies.log",
    priority: BEFORE_TRAINING
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("select_studies"),
    params:
        settings=lambda job: dump(plan.cohort(job).selection),
        task=lambda job: plan.cohort(job).model_dump(include={"target", "context"}),
        label_sections=lambda job: plan.source(job).observations.sections,
        films_mark=lambda job: selected_films_mark(
            plan.source(job), paths.fill(COHORT, cohort=job.cohort)
        ),
        trains=lambda job: bool(plan.cohort(job).split.train),
        split_origin=plan.split_origin,
        # A source's own split may name any number of studies that were not downloaded.
        limit_split_ids=lambda job: bool(plan.cohort(job).split_file),
        label_file=label_file,
        limit=lambda job: plan.limit(job),
        screening=resource_digest("chest_recognizer.safetensors", "chest_mirroring.safetensors"),
        code=plan.code("select_studies"),
    script:
        "../scripts/select_studies.py"


rule add_studies:
    """Studies that are only trained on: those of another source, and those with only labels."""
    input:
        unpack(lambda job: added.split_files(plan.config, job)),
        studies=SOURCE / "studies.parquet",
        views=SOURCE / "views.parquet",
        observations=SOURCE / "observations.parquet",
        mesh=SOURCE / "mesh.parquet",
    output:
        selected=paths.ADDED / "selected.parquet",
        funnel=paths.ADDED / "funnel.parquet",
        excluded=paths.ADDED / "excluded.parquet",
        set_aside=paths.ADDED / "set_aside.parquet",
    log:
        COHORT_LOGS / "add_studies" / "{source}.log",
    priority: BEFORE_TRAINING
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("add_studies"),
    params:
        settings=lambda job: added.selection(plan.cohort(job), job.source),
        task=lambda job: plan.cohort(job).model_dump(include={"target", "context"}),
        is_own=lambda job: job.source == plan.cohort(job).source,
        splits=lambda job: added.splits(plan.config, job),
        label_sections=lambda job: plan.source(job).observations.sections,
        films_mark=lambda job: selected_films_mark(
            plan.source(job), paths.fill(paths.ADDED, cohort=job.cohort, source=job.source)
        ),
        label_file=label_file,
        limit=lambda job: plan.limit(job),
        screening=resource_digest("chest_recognizer.safetensors", "chest_mirroring.safetensors"),
        code=plan.code("add_studies"),
    script:
        "../scripts/add_studies.py"


rule split_studies:
    """Split by patient, and choose the MeSH terms that models predict."""
    input:
        selected=COHORT / "selected.parquet",
        added=lambda job: added.files(plan.config, job, "selected.parquet"),
        split_file=plan.split_file,
    output:
        samples=FOLD_SAMPLES,
        mesh_terms=paths.MESH_TERMS,
    log:
        FOLD_LOGS / "split_studies.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda job: dump(plan.cohort(job).split),
        folds=lambda job: plan.cohort(job).folds,
        split_origin=plan.split_origin,
        min_mesh_count=lambda job: plan.cohort(job).selection.min_mesh_count,
        code=plan.code("split_studies"),
    script:
        "../scripts/split_studies.py"


rule pool_samples:
    """Under cross-validation: the studies that each fold tests, or validates on."""
    input:
        samples=lambda job: plan.of_folds(job, FOLD_SAMPLES),
    output:
        paths.POOLED_SAMPLES,
    log:
        COHORT / "{evaluation}logs" / "pool_samples.log",
    wildcard_constraints:
        cohort=any_of(name for name, cohort in plan.config.cohorts.items() if cohort.folds),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        split=plan.split,
        code=plan.code("pool_folds"),
    script:
        "../scripts/pool_folds.py"


ruleorder: pool_samples > split_studies


rule build_vocabulary:
    """The words of the training split."""
    input:
        samples=FOLD_SAMPLES,
    output:
        paths.VOCABULARY,
    log:
        FOLD_LOGS / "build_vocabulary.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda job: dump(plan.cohort(job).vocabulary),
        code=plan.code("build_vocabulary"),
    script:
        "../scripts/build_vocabulary.py"


rule train_word2vec:
    """Word vectors that start the decoder and the discriminators."""
    input:
        samples=FOLD_SAMPLES,
        vocabulary=paths.VOCABULARY,
    output:
        paths.EMBEDDINGS,
    log:
        FOLD_LOGS / "train_word2vec{width}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("train_word2vec"),
    params:
        settings=lambda job: dump(plan.cohort(job).word2vec),
        size=supply.word_vectors,
        code=plan.code("train_word2vec"),
    script:
        "../scripts/train_word2vec.py"


rule mine_templates:
    """The common sentences of the training split, with their variants grouped."""
    input:
        samples=FOLD_SAMPLES,
        vocabulary=paths.VOCABULARY,
    output:
        paths.TEMPLATES,
    log:
        FOLD_LOGS / "mine_templates.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("mine_templates"),
    params:
        settings=lambda job: dump(plan.cohort(job).templates),
        rules=resource_digest("labeler"),
        code=plan.code("mine_templates"),
    script:
        "../scripts/mine_templates.py"

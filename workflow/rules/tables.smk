# Tables, each as CSV, Markdown, LaTeX and JSON. A rule `tabulate_*` names its function in
# src/cxrgen/results/, which gets the rule's inputs and params and returns its outputs by name.


rule tabulate_cohort:
    """The funnel and the label counts, beside the paper's."""
    input:
        samples=SAMPLES,
        funnel=COHORT / "funnel.parquet",
        added=lambda job: added.files(plan.config, job, "funnel.parquet"),
        first_fold=lambda job: plan.of_folds(job, FOLD_SAMPLES)[0],
        vocabulary=lambda job: (
            plan.of_folds(job, paths.VOCABULARY)[0] if plan.cohort(job).split.train else []
        ),
        mesh_terms=lambda job: plan.of_folds(job, paths.MESH_TERMS)[0],
        set_aside=lambda job: [
            plan.source_file(job, "set_aside/parse.parquet"),
            plan.source_file(job, "set_aside/views.parquet"),
            paths.fill(COHORT / "set_aside.parquet", cohort=job.cohort),
            *added.files(plan.config, job, "set_aside.parquet"),
        ],
    output:
        funnel=table_files("funnel"),
        labels=table_files("labels"),
    log:
        COHORT_LOGS / "tabulate_cohort.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("cohort_tables:tabulate_cohort"),
        heading=lambda job: plan.heading(job, sections=DATA_SECTIONS),
        labeler=lambda job: plan.source(job).observations.method,
    script:
        "../scripts/write_tables.py"


rule tabulate_complexity:
    """Count each system's parameters and FLOPs. Trains nothing."""
    input:
        vocabulary=lambda job: plan.of_folds(job, paths.VOCABULARY)[0],
        mesh_terms=lambda job: plan.of_folds(job, paths.MESH_TERMS)[0],
        templates=lambda job: (
            plan.of_folds(job, paths.TEMPLATES)[0] if plan.lineup(job).having("templates") else []
        ),
    output:
        complexity=table_files("complexity"),
    log:
        COHORT_LOGS / "tabulate_complexity.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("tabulate_complexity"),
    params:
        **outputs.made_by("hou.complexity:tabulate_complexity"),
        heading=lambda job: plan.first_fold_heading(job, "hou", SHAPE_SECTIONS),
        systems=lambda job: outputs.counted_systems(plan, job),
        networks_code=lambda job: plan.code("write_tables", job),
    script:
        "../scripts/write_tables.py"


rule tabulate_mlc:
    """How well the MLC branch ranks each observation."""
    input:
        samples=plan.samples,
        concepts=supply.concepts,
    output:
        mlc=scored_table_files("mlc"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_mlc.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("tabulate_mlc"),
    params:
        **outputs.made_by("hou.tables:tabulate_mlc"),
        heading=lambda job: plan.heading(job, sections=[*DATA_SECTIONS, "image_size", "mlc"]),
        split=plan.split,
        seeds=lambda job: plan.cohort(job).seeds,
        labeler=lambda job: plan.source(job).observations.method,
        resamples=lambda job: plan.cohort(job).scoring.resamples,
    script:
        "../scripts/write_tables.py"


rule tabulate_scores:
    """The scores, their breakdowns by group and by finding, and the paired comparisons."""
    input:
        unpack(plan.score_files),
    output:
        summary=scored_table_files("summary"),
        groups=scored_table_files("groups"),
        errors=scored_table_files("errors"),
        language=scored_table_files("language"),
        clinical=scored_table_files("clinical"),
        observations=scored_table_files("observations"),
        comparisons=scored_table_files("comparisons"),
        probabilities=scored_table_files("probabilities"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("score_tables:tabulate_scores"),
        **scored(),
        latex=lambda job: dump(plan.cohort(job).latex),
    script:
        "../scripts/write_tables.py"


rule tabulate_claims:
    """The verdict on each claim whose systems the cohort lists."""
    input:
        unpack(plan.score_files),
        unpack(lambda job: outputs.abnormality_inputs(plan, job)),
    output:
        claims=scored_table_files("claims"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_claims.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("tabulate_claims"),
    params:
        **outputs.made_by("claims:tabulate_claims"),
        **scored(),
        runs=plan.runs,
        claims=lambda job: [(name, dump(claim)) for name, claim in plan.lineup(job).claims.items()],
        networks=lambda job: outputs.network_scales(plan, job),
        resamples=lambda job: plan.cohort(job).scoring.resamples,
        rules=resource_digest("labeler", "mesh"),
    script:
        "../scripts/write_tables.py"


rule tabulate_backbones:
    """Each backbone of the grid in each branch."""
    input:
        unpack(lambda job: plan.score_files(job, "grid")),
        samples=plan.samples,
        concepts=lambda job: supply.concepts(job, *plan.lineup(job).grid),
    output:
        backbones=scored_table_files("backbones"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_backbones.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("tabulate_backbones"),
    params:
        **outputs.made_by("hou.tables:tabulate_backbones"),
        **scored("grid"),
        seeds=lambda job: plan.cohort(job).seeds,
        backbones=lambda job: outputs.grid_backbones(plan, job),
        resamples=lambda job: plan.cohort(job).scoring.resamples,
    script:
        "../scripts/write_tables.py"


rule tabulate_sweep:
    """The scores at each lambda."""
    input:
        unpack(lambda job: plan.score_files(job, "sweep")),
    output:
        sweep=scored_table_files("sweep"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_sweep.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("hou.tables:tabulate_sweep"),
        **scored("sweep"),
        weights=lambda job: outputs.sweep_weights(plan, job),
    script:
        "../scripts/write_tables.py"


rule tabulate_hrgr:
    """HRGR-Agent beside its variants and baselines. Raters' sheets are about the test split."""
    input:
        unpack(lambda job: plan.score_files(job, "hrgr")),
        samples=lambda job: plan.of_folds(job, paths.FOLD_SAMPLES)[0],
        reports=lambda job: plan.of_runs(job, REPORTS, "hrgr"),
        sheets=plan.sheets,
        key=lambda job: SHEET_KEY if plan.sheets(job) else [],
    output:
        hrgr=scored_table_files("hrgr"),
        abnormalities=scored_table_files("abnormalities"),
    log:
        COHORT / "{evaluation}logs" / "tabulate_hrgr.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("tabulate_hrgr"),
    params:
        **outputs.made_by("hrgr_tables:tabulate_hrgr"),
        **scored("hrgr", paper="hrgr"),
        runs=lambda job: plan.runs(job, "hrgr"),
        resamples=lambda job: plan.cohort(job).scoring.resamples,
        rules=resource_digest("labeler", "mesh"),
    script:
        "../scripts/write_tables.py"


rule tabulate_templates:
    """The template database."""
    input:
        samples=lambda job: plan.of_folds(job, paths.FOLD_SAMPLES)[0],
        templates=lambda job: plan.of_folds(job, paths.TEMPLATES)[0],
    output:
        templates=table_files("templates"),
    log:
        COHORT_LOGS / "tabulate_templates.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **outputs.made_by("hrgr_tables:tabulate_templates"),
        heading=lambda job: plan.first_fold_heading(job, "hrgr", [*DATA_SECTIONS, "templates"]),
        split="train",
    script:
        "../scripts/write_tables.py"


rule draw_sheet:
    """A blinded sheet for human evaluation, and its key."""
    input:
        reports=lambda job: plan.of_first_seed(
            job, REPORTS, plan.cohort(job).human_evaluation.systems
        ),
    output:
        sheet=SHEET,
        key=SHEET_KEY,
    log:
        COHORT_LOGS / "draw_sheet.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda job: dump(plan.cohort(job).human_evaluation, "sheets"),
        code=plan.code("draw_sheet"),
    script:
        "../scripts/draw_sheet.py"


rule paper:
    """Join the tables of the cohorts in `joined`, and mark those that are missing."""
    input:
        outputs.joined_inputs(plan),
    output:
        directory(JOINED),
    log:
        RESULTS / "logs" / "paper.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        tables=outputs.joined_tables(plan),
        others=outputs.joined_digest(plan),
        code=plan.code("paper"),
    script:
        "../scripts/paper.py"

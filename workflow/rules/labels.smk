# The labels that models are trained on.


rule label_observations:
    """The 14 CheXpert observations of every study."""
    input:
        studies=SOURCE / "studies.parquet",
    output:
        SOURCE / "observations.parquet",
    log:
        SOURCE_LOGS / "label_observations.log",
    conda:
        ENVIRONMENT
    resources:
        **needs.of("label_observations"),
    params:
        settings=lambda job: dump_method(observation_settings(plan.source(job))),
        rules=lambda job: rules_digest(observation_settings(plan.source(job)), "labeler"),
        manifest=plan.manifest,  # Where it has labels in place of reports.
        layout=lambda job: manifest_layout(plan.source(job)),
        label_names=lambda job: getattr(plan.source(job), "label_names", {}),
        code=plan.code("label_observations"),
    script:
        "../scripts/label_observations.py"


rule tag_mesh:
    """The MeSH terms of every study."""
    input:
        studies=SOURCE / "studies.parquet",
    output:
        SOURCE / "mesh.parquet",
    log:
        SOURCE_LOGS / "tag_mesh.log",
    localrule: asks_mti(plan)
    conda:
        ENVIRONMENT
    resources:
        **needs.of("tag_mesh"),
    params:
        settings=lambda job: dump_method(plan.source(job).mesh),
        reader=lambda job: plan.source(job).reader,
        rules=lambda job: rules_digest(plan.source(job).mesh, "labeler", "mesh"),
        code=plan.code("tag_mesh"),
    script:
        "../scripts/tag_mesh.py"

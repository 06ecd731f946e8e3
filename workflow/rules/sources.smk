# From a collection's files to its studies, and each film's view.


rule download_archive:
    """Fetch an archive. It is checked by content, so a change of code does not fetch it again."""
    output:
        SOURCE / "downloads" / "{part}.archive",
    log:
        SOURCE_LOGS / "download_{part}.log",
    conda:
        ENVIRONMENT
    params:
        url=lambda job: str(getattr(plan.source(job), job.part)),
        sha256=lambda job: getattr(plan.source(job), f"{job.part}_sha256"),
    script:
        "../scripts/download_archive.py"


rule unpack_archive:
    """Unpack a downloaded or local archive."""
    input:
        lambda job: plan.archive(job, job.part),
    output:
        directory(SOURCE / "unpacked" / "{part}"),
    log:
        SOURCE_LOGS / "unpack_{part}.log",
    conda:
        ENVIRONMENT
    params:
        code=plan.code("unpack_archive"),
    script:
        "../scripts/unpack_archive.py"


rule draw_phantoms:
    """Draw a synthetic collection in IU's file format."""
    output:
        reports=directory(SOURCE / "drawn" / "reports"),
        images=directory(SOURCE / "drawn" / "images"),
        truth=SOURCE / "drawn" / "truth.parquet",
    log:
        SOURCE_LOGS / "draw_phantoms.log",
    conda:
        ENVIRONMENT
    params:
        settings=lambda job: dump(plan.source(job), "views", "observations", "mesh"),
        code=plan.code("draw_phantoms"),
    script:
        "../scripts/draw_phantoms.py"


rule parse_reports:
    """Read the XML reports and find their films."""
    input:
        reports=lambda job: plan.raw_folder(job, "reports"),
        images=lambda job: plan.raw_folder(job, "images"),
    output:
        studies=SOURCE / "studies.parquet",
        films=SOURCE / "films.parquet",
        set_aside=SOURCE / "set_aside" / "parse.parquet",
    log:
        SOURCE_LOGS / "parse_reports.log",
    conda:
        ENVIRONMENT
    params:
        own_folders=plan.own_folders_digest,
        code=plan.code("parse_reports"),
    script:
        "../scripts/parse_reports.py"


rule decide_views:
    """Frontal or lateral, from the views file if there is one, else from the pixels."""
    input:
        films=SOURCE / "films.parquet",
        views_file=lambda job: plan.source(job).views or [],
    output:
        views=SOURCE / "views.parquet",
        set_aside=SOURCE / "set_aside" / "views.parquet",
    log:
        SOURCE_LOGS / "decide_views.log",
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    params:
        code=plan.code("decide_views"),
    script:
        "../scripts/decide_views.py"

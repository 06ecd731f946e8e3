# From a collection's files to its studies, and each film's view.

from cxrgen.planning.sources import manifest_films_mark, manifest_layout, public_digest


rule download_archive:
    """Fetch an archive. It is checked by content, so a change of code does not fetch it again."""
    output:
        SOURCE / "downloads" / "{part}.archive",
    log:
        SOURCE_LOGS / "download_{part}.log",
    localrule: True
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
    resources:
        **needs.of("unpack_archive"),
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
    resources:
        **needs.of("draw_phantoms"),
    params:
        settings=lambda job: dump(
            plan.source(job), "views", "observations", "mesh", *BadInputLimits.model_fields
        ),
        code=plan.code("draw_phantoms"),
    script:
        "../scripts/draw_phantoms.py"


rule parse_reports:
    """Read IU X-Ray's reports, or the phantoms', and find their films."""
    input:
        reports=lambda job: plan.raw_folder(job, "reports"),
        images=lambda job: plan.raw_folder(job, "images"),
    output:
        **PARSED,
    log:
        SOURCE_LOGS / "parse_reports.log",
    wildcard_constraints:
        source=plan.read_by("iu", "phantom"),
    conda:
        ENVIRONMENT
    resources:
        **needs.of("parse_reports"),
    params:
        own_folders=plan.own_folders_digest,
        limits=plan.parse_limits,
        code=plan.code("parse_reports"),
    script:
        "../scripts/parse_reports.py"


rule parse_mimic:
    """Read MIMIC-CXR in place. The tree is no input, since planning must not walk it."""
    output:
        **PARSED,
    log:
        SOURCE_LOGS / "parse_mimic.log",
    wildcard_constraints:
        source=plan.read_by("mimic"),
    conda:
        ENVIRONMENT
    resources:
        **needs.of("parse_mimic"),
    params:
        places=lambda job: mimic_places(plan.source(job)),
        outline=lambda job: mimic_digest(plan.source(job)),
        limits=plan.parse_limits,
        code=plan.code("parse_mimic"),
    script:
        "../scripts/parse_mimic.py"


rule parse_manifest:
    """Read a manifest, and find its films."""
    input:
        plan.manifest,
    output:
        **PARSED,
        split=SOURCE / "split.parquet",
    log:
        SOURCE_LOGS / "parse_manifest.log",
    wildcard_constraints:
        source=plan.read_by("manifest"),
    conda:
        ENVIRONMENT
    resources:
        **needs.of("parse_manifest"),
    params:
        layout=lambda job: manifest_layout(plan.source(job)),
        label_names=lambda job: plan.source(job).label_names,
        films_mark=lambda job: manifest_films_mark(job.source),
        limits=plan.parse_limits,
        rules=resource_digest("labeler", "findings"),
        code=plan.code("parse_manifest"),
    script:
        "../scripts/parse_manifest.py"


rule parse_public:
    """Read ChestX-ray14, CheXpert Plus or ReXGradient in place, by way of a manifest."""
    output:
        **PARSED,
        split=SOURCE / "split.parquet",
        manifest=paths.LISTED_FILMS,
    log:
        SOURCE_LOGS / "parse_public.log",
    wildcard_constraints:
        source=plan.read_by(*PUBLIC_READERS),
    conda:
        ENVIRONMENT
    resources:
        **needs.of("parse_public"),
    params:
        reader=lambda job: plan.source(job).reader,
        root=lambda job: str(plan.source(job).root),
        outline=lambda job: public_digest(plan.source(job)),
        limits=plan.parse_limits,
        rules=resource_digest("labeler", "findings"),
        code=plan.code("parse_public"),
    script:
        "../scripts/parse_public.py"


rule decide_views:
    """Frontal or lateral, as the views file or the source says, else from the pixels."""
    input:
        films=SOURCE / "films.parquet",
        views_file=plan.views_file,
    output:
        views=SOURCE / "views.parquet",
        set_aside=SOURCE / "set_aside" / "views.parquet",
    log:
        SOURCE_LOGS / "decide_views.log",
    priority: BEFORE_TRAINING
    conda:
        ENVIRONMENT
    threads: MANY_THREADS
    resources:
        **needs.of("decide_views"),
    params:
        limit=lambda job: plan.limit(job),
        manifest=lambda job: plan.manifest(job) if plan.source(job).reader == "manifest" else None,
        screening=resource_digest("chest_recognizer.safetensors", "chest_mirroring.safetensors"),
        code=plan.code("decide_views"),
    script:
        "../scripts/decide_views.py"

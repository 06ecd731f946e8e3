"""Where results lie, as patterns with Snakemake's wildcards."""

import re
from pathlib import Path

from cxrgen.models.settings import BackboneSettings
from cxrgen.results.settings import BLANK_SHEET
from cxrgen.runtime.digests import digest

RESULTS = Path("results")
SOURCE = RESULTS / "sources" / "{source}"
COHORT = RESULTS / "cohorts" / "{cohort}"
CACHE = SOURCE / "cache"
LISTED_FILMS = SOURCE / "manifest.parquet"
# What a cohort takes from a source beside its own selection, only to train on.
ADDED = COHORT / "added" / "{source}"
BACKBONE = RESULTS / "backbones" / "{weights}.safetensors"
# Films and features are indexes into the source's cache.
# `size` is empty for the cohort's image size, or such as `96px/` for a system's own.
SIZED_FILMS = COHORT / "images" / "{size}films.index"
FILMS = COHORT / "images" / "films.index"
# `views` is `frontal/`, or empty for both films.
FEATURES = COHORT / "images" / "{size}features" / "{views}{backbone}.index"
# `fold` is such as `folds/0/`, or empty without cross-validation.
FOLD_SAMPLES = COHORT / "{fold}samples.parquet"
MESH_TERMS = COHORT / "{fold}mesh_terms.parquet"
VOCABULARY = COHORT / "{fold}vocabulary.parquet"
# `width` is empty for the cohort's generator.size, or such as `-128` for a system's own.
EMBEDDINGS = COHORT / "{fold}embeddings{width}.parquet"
TEMPLATES = COHORT / "{fold}templates.parquet"
# `mlc` is its backbone's key. `variant` follows a name if a system has its own settings of a stage.
MLC = COHORT / "{fold}stages" / "mlc" / "{mlc}" / "seed{seed}"
DISCRIMINATORS = COHORT / "{fold}stages" / "discriminators" / "{system}{variant}" / "seed{seed}"
MODEL = COHORT / "{fold}models" / "{system}" / "seed{seed}"
# `evaluation` is `validation/`, or empty for the test split.
REPORTS = COHORT / "{evaluation}reports" / "{system}" / "seed{seed}.parquet"
REPORT_LABELS = COHORT / "{evaluation}report_labels" / "{system}" / "seed{seed}"
# Under cross-validation: each fold's rows for that split, put together.
POOLED_SAMPLES = COHORT / "{evaluation}samples.parquet"
POOLED_CONCEPTS = COHORT / "{evaluation}concepts" / "{mlc}" / "seed{seed}.parquet"
PAGE = COHORT / "index.html"
STUDIES_PAGE = COHORT / "studies.html"
SHEET = COHORT / BLANK_SHEET
SHEET_KEY = SHEET.with_name("key.parquet")
JOINED = RESULTS / "paper"

POOLING = ("stages", "grid")
TABLE_SUFFIXES = (".csv", ".md", ".tex", ".json")
FIGURE_SUFFIXES = (".png", ".pdf")


def fill(pattern: Path, **wildcards: object) -> Path:
    return Path(str(pattern).format(**wildcards))


def backbone_key(backbone: BackboneSettings, *without: str, **earlier: str) -> str:
    """Branches and cohorts with the same backbone share its files.

    `earlier` has settings that an earlier release counted too.
    """
    name = re.sub(r"[^\w.-]", "_", backbone.name)
    settings = backbone.model_dump(mode="json", exclude=set(without))
    return f"{name}-{digest(settings | earlier)[:8]}"


def weights_key(backbone: BackboneSettings) -> str:
    """A network's weights are the same however its features are pooled."""
    return backbone_key(backbone, *POOLING)


def table_files(name: str, folder: Path = COHORT / "tables") -> list[Path]:
    return [folder / f"{name}{suffix}" for suffix in TABLE_SUFFIXES]


def scored_table_files(name: str) -> list[Path]:
    """The files of a table that can be made on either split."""
    return table_files(name, COHORT / "{evaluation}tables")


def figure_files(name: str) -> list[Path]:
    return [COHORT / "figures" / f"{name}{suffix}" for suffix in FIGURE_SUFFIXES]

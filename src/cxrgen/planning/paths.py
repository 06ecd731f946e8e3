"""Where results lie, as patterns with Snakemake's wildcards."""

from pathlib import Path

from cxrgen.results.settings import BLANK_SHEET

RESULTS = Path("results")
SOURCE = RESULTS / "sources" / "{source}"
COHORT = RESULTS / "cohorts" / "{cohort}"
BACKBONE = RESULTS / "backbones" / "{backbone}.safetensors"
FILMS = COHORT / "images" / "films.npy"
# `views` is `frontal/`, or empty for both films.
FEATURES = COHORT / "images" / "features" / "{views}{backbone}.npy"
TEMPLATES = COHORT / "templates.parquet"
MLC = COHORT / "stages" / "mlc" / "{backbone}" / "seed{seed}"
DISCRIMINATORS = COHORT / "stages" / "discriminators" / "{system}" / "seed{seed}"
MODEL = COHORT / "models" / "{system}" / "seed{seed}"
# `evaluation` is `validation/`, or empty for the test split.
REPORTS = COHORT / "{evaluation}reports" / "{system}" / "seed{seed}.parquet"
REPORT_LABELS = COHORT / "{evaluation}report_labels" / "{system}" / "seed{seed}"
PAGE = COHORT / "index.html"
SHEET = COHORT / BLANK_SHEET
SHEET_KEY = SHEET.with_name("key.parquet")
JOINED = RESULTS / "paper"

TABLE_SUFFIXES = (".csv", ".md", ".tex", ".json")
FIGURE_SUFFIXES = (".png", ".pdf")


def fill(pattern: Path, **wildcards: object) -> Path:
    return Path(str(pattern).format(**wildcards))


def table_files(name: str, folder: Path = COHORT / "tables") -> list[Path]:
    return [folder / f"{name}{suffix}" for suffix in TABLE_SUFFIXES]


def scored_table_files(name: str) -> list[Path]:
    """Of a table that can be made on either split."""
    return table_files(name, COHORT / "{evaluation}tables")


def figure_files(name: str) -> list[Path]:
    return [COHORT / "figures" / f"{name}{suffix}" for suffix in FIGURE_SUFFIXES]

"""What a run ends with: each cohort's headline scores, the warnings, and what to open."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import mean

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BAD_FILMS, BAD_REPORTS, of_kinds, summarize
from cxrgen.images.schemas import SET_ASIDE
from cxrgen.metrics.evaluation import Evaluation
from cxrgen.results.page.verdict import verdict
from cxrgen.results.paper_table import measured
from cxrgen.results.patient_data import without_ids
from cxrgen.results.scored_text import aligned
from cxrgen.results.scores import Scores

HEADLINE = ("finding_f1_pooled", "f1_macro", "cider", "bleu_4")
_SHORT = {"finding_f1_pooled": "pooled F1"}  # So that the table fits in 80 columns.
_JUDGED = ("cider", "f1_macro")
_SCORE_FILES = ("scores", "observation_scores", "comparisons", "scoring")
_MAX_WARNINGS = 12


def cohort_scores(
    folder: Path, outputs: set[Path], floors: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Scores]]:
    """Each title with its scores, if they are among this run's `outputs`. Others may be stale."""
    for cohort, its_floors in floors.items():
        for split, part in (("test", ""), ("validation", "validation")):
            place = Path("results", "cohorts", cohort, part)
            files = {name: folder / place / f"{name}.parquet" for name in _SCORE_FILES}
            if place / "scores.parquet" in outputs and all(map(Path.exists, files.values())):
                evaluation = Evaluation.read(files)
                scored = list(evaluation.scores["system"].unique())
                systems = [name for name in scored if name not in its_floors]
                scores = Scores(evaluation, systems, [n for n in its_floors if n in scored])
                yield f"{cohort}, {evaluation.studies} {split} studies", scores


def headline(title: str, scores: Scores) -> str:
    metrics = measured(scores, HEADLINE)  # A collection of labels alone has only macro F1.
    rows = [["system", *(_SHORT.get(n) or scores.described[n].heading for n in metrics)]]
    for system in scores.systems:
        rows.append([system, *(_cell(scores, system, metric) for metric in metrics)])
    counts = sorted({len(scores.seeds_of[n]) for n in scores.systems})
    shown = "With 95% intervals"
    if several := " or ".join(str(count) for count in counts if count > 1):
        shown = f"Means of {several} seeds" + ", or one run with its 95% interval" * (1 in counts)
    how = f"Tokens: {scores.evaluation.tokens}. Labeler: {scores.evaluation.labeler}."
    lines = [f"{title}. {shown}. {how}", aligned(rows)]
    if scores.floors:
        lines.append(f"Floors, which any useful system must beat: {', '.join(scores.floors)}.")
    return "\n".join([*lines, "", *verdict(scores).summary])


def score_warnings(scores: Scores) -> Iterator[str]:
    yield from (f"{text}." for text in scores.shared_caveats)
    for system, seed in scores.runs:
        for text in filter(None, scores.warnings(system, seed, _JUDGED).values()):
            yield f"{system} {text}."


def bad_input_warnings(folder: Path, outputs: set[Path]) -> Iterator[str]:
    """A run goes on without broken or missing files, and must not do so in silence."""
    for path in sorted(outputs):
        if "set_aside" in (path.stem, path.parent.name) and path.suffix == ".parquet":
            with suppress(CxrgenError, OSError):  # The scores stand without it.
                bad = of_kinds(SET_ASIDE.read(folder / path), BAD_FILMS + BAD_REPORTS)
                if len(bad):
                    yield f"Files set aside as bad input: {summarize(bad)}. {path} lists them."


def not_caveats(job_warnings: Iterable[str], on_scores: Sequence[str]) -> Iterator[str]:
    """The jobs' warnings, less each "SYSTEM: text" that a warning on its scores repeats."""
    for warning in job_warnings:
        system, _, text = without_ids(warning).rstrip(".").partition(": ")
        if not any(text and line.startswith(f"{system} ") and text in line for line in on_scores):
            yield warning


def warning_lines(warnings: Iterable[str]) -> list[str]:
    lines = [f"Warning: {text}" for text in dict.fromkeys(warnings)]
    if len(lines) > _MAX_WARNINGS + 1:
        more = f"And {len(lines) - _MAX_WARNINGS} more warnings, in the tables and the jobs' logs."
        return [*lines[:_MAX_WARNINGS], more]
    return lines


def what_to_open(folder: Path, outputs: set[Path]) -> list[str]:
    pages = sorted(folder / path for path in outputs if path.name == "index.html")
    lines = [f"Open {page}" for page in pages if page.exists()]
    return lines or [f"The results are in {folder / 'results'}"]


def _cell(scores: Scores, system: str, metric: str) -> str:
    first, *others = (scores.estimate(system, seed, metric) for seed in scores.seeds_of[system])
    value = mean(estimate.value for estimate in (first, *others))
    if math.isnan(value):
        return "missing"
    if others or math.isnan(first.low):
        return _short(value, 3)
    return f"{_short(value, 3)} ({_short(first.low, 2)}-{_short(first.high, 2)})"


def _short(value: float, digits: int) -> str:
    """Without its leading zero, so that the table fits in 80 columns."""
    return f"{value:.{digits}f}".removeprefix("0")

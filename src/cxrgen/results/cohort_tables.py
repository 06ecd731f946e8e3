"""Tables that describe a cohort: the funnel, and the label counts of Hou's Table 1."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cxrgen.cohorts.schemas import FUNNEL, LABELS_ONLY, MESH_TERMS, SAMPLES
from cxrgen.cohorts.selection import count_terms
from cxrgen.images.bad_input import summarize
from cxrgen.images.schemas import SET_ASIDE
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS
from cxrgen.labels.outside.collection_labels import has_reports
from cxrgen.results.rule_job import RuleJob, Tables
from cxrgen.results.table import Cell, Row, Table
from cxrgen.text.vocabulary import SPECIAL_TOKENS, Vocabulary

PAPER = "Hou et al."
TOP_TERMS = 14


def tabulate_cohort(job: RuleJob) -> Tables:
    samples, notes = job.read(SAMPLES, "samples"), FUNNEL.notes(Path(job.files["funnel"]))
    set_aside = pd.concat(SET_ASIDE.read(Path(path)) for path in job.files["set_aside"])
    sizes = {}
    if vocabulary := job.files["vocabulary"]:  # A cohort that is all test has none.
        sizes["words"] = len(Vocabulary.read(Path(vocabulary))) - len(SPECIAL_TOKENS)
        sizes["MeSH terms"] = len(job.read(MESH_TERMS, "mesh_terms"))
    samples = samples[samples["source"].isna() & (samples["split"] != LABELS_ONLY)]
    funnels = {Path(file).parent.name: FUNNEL.read(Path(file)) for file in job.files["added"]}
    added = added_rows(funnels, job.read(SAMPLES, "first_fold")) if funnels else []
    # Another selection is not meant to have the paper's counts.
    paper = {} if job.heading().departures is None else job.paper
    funnel = funnel_table(
        job.read(FUNNEL, "funnel"), samples, set_aside, sizes, paper, notes, added
    )
    labels = label_table(samples, paper, notes)
    labeler = job.params["labeler"] if has_reports(samples) else "the collection's own"
    return {"funnel": funnel, "labels": labels}, job.heading(labeler=labeler)


def added_rows(funnels: Mapping[str, pd.DataFrame], samples: pd.DataFrame) -> list[Row]:
    """The funnel of each source that adds training studies, and how many of them have a report."""
    rows: list[Row] = []
    for source, funnel in funnels.items():
        is_own = "labels and no report" in set(funnel["step"])
        if is_own and not funnel["remaining"].iloc[1]:
            continue
        splits = samples["split"][
            samples["source"].isna() if is_own else samples["source"] == source
        ]
        counts = {"trained on, with labels alone": int((splits == LABELS_ONLY).sum())}
        if not is_own:
            counts["trained on, with a report"] = int((splits == "train").sum())
        steps = list(funnel.itertuples(index=False, name=None))
        if lost := funnel["remaining"].iloc[-1] - (kept := sum(counts.values())):
            steps.append(("not of a patient that the cohort holds out", int(lost), kept))
        rows += [
            {"step": f"{source}: {step}", "removed": removed, "count": remaining}
            for step, removed, remaining in steps
        ]
        rows += [{"step": f"{source}: {step}", "count": count} for step, count in counts.items()]
    return rows


def funnel_table(
    funnel: pd.DataFrame,
    samples: pd.DataFrame,
    set_aside: pd.DataFrame,
    sizes: Mapping[str, int],
    paper: Mapping[str, Any],
    notes: Sequence[str] = (),
    added: Sequence[Row] = (),
) -> Table:
    """`sizes` are further counts of the training split, by name. `added` are the last rows."""
    rows: list[dict[str, Cell]] = [
        {"step": step, "removed": removed, "count": remaining}
        for step, removed, remaining in funnel.itertuples(index=False)
    ]
    by_split = {split: int((samples["split"] == split).sum()) for split in ("train", "val", "test")}
    folds = samples["fold"].dropna().astype(int).value_counts().sort_index()
    by_fold = {f"tested in fold {fold}": count for fold, count in folds.items()}
    training = "the first fold's training split" if by_fold else "the training split"
    totals = {
        "selected": len(samples),
        f"selected with {NO_FINDING}": _count(samples[NO_FINDING]),
        **(by_fold or by_split),
        **sizes,
    }
    rows += [{"step": name, "count": count} for name, count in totals.items()]
    rows += map(dict, added)
    if paper:
        rows = [{**row, PAPER: paper["counts"].get(row["step"])} for row in rows]
    return Table(
        "Selection funnel",
        rows,
        [
            "A study is counted under the first condition that it fails; excluded.parquet "
            "lists each one." + f" Words and MeSH terms are those of {training}." * bool(sizes),
            f"Files set aside: {summarize(set_aside)}. The source's set_aside/ tables and the "
            "cohort's set_aside.parquet give each one's reason.",
            *notes,
            *paper.get("notes", []),
        ],
    )


def label_table(
    samples: pd.DataFrame, paper: Mapping[str, Any], notes: Sequence[str] = ()
) -> Table:
    observations = pd.Series({name: _count(samples[name]) for name in OBSERVATIONS})
    observations = observations.sort_values(ascending=False, kind="stable")
    terms = count_terms(samples, min_count=1).set_index("term")["count"]
    # The paper's top terms are listed too, so that one which we rarely find cannot hide.
    shown = dict.fromkeys([*terms.index[:TOP_TERMS], *paper.get("mesh", {})])
    counts = {"observations": observations, "mesh": terms.reindex(list(shown), fill_value=0)}
    rows: list[Row] = [
        {
            "kind": "observation" if kind == "observations" else "MeSH",
            "label": str(label),
            "count": math.nan if pd.isna(count) else int(count),
            **({PAPER: paper[kind].get(label)} if paper else {}),
        }
        for kind, series in counts.items()
        for label, count in series.items()
    ]
    notes = [f"All {len(samples)} studies.", *notes, *paper.get("notes", [])]
    return Table("Label counts", rows, notes, in_paper="Table 1 of Hou et al.")


def _count(present: "pd.Series[bool]") -> float:
    """The number of positives, or NaN for an observation that the collection does not label."""
    return int(present.sum()) if present.notna().any() else math.nan

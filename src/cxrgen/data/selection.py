"""Which studies enter a cohort (Hou et al., section IV-A)."""

import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction

import pandas as pd

from cxrgen.data.schemas import FRONTAL, LATERAL
from cxrgen.data.settings import SelectionSettings
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS, binarize
from cxrgen.text.sentences import split_sentences

Condition = Callable[[pd.DataFrame], "pd.Series[bool]"]


@dataclass(frozen=True)
class Selection:
    selected: pd.DataFrame
    funnel: pd.DataFrame
    excluded: pd.DataFrame


def select_studies(
    studies: pd.DataFrame,
    views: pd.DataFrame,
    observations: pd.DataFrame,
    mesh: pd.DataFrame,
    settings: SelectionSettings,
    listed: Collection[str] | None = None,
) -> Selection:
    """Apply the conditions in turn. A study is counted under the first one that it fails.

    `listed` are the studies of a split file, if there is one.
    """
    kept = studies[["study_id", "patient_id", "findings"]].merge(mesh).merge(observations)
    kept[list(OBSERVATIONS)] = binarize(kept, settings.uncertain_is_positive)
    first_films = views.sort_values("image_id").drop_duplicates(["study_id", "view"])
    for view in (FRONTAL, LATERAL):
        paths = first_films[first_films["view"] == view].set_index("study_id")["path"]
        kept[view] = kept["study_id"].map(paths).astype(paths.dtype)  # Even if no study has it.
    if settings.views == "any":  # The one film stands for both views.
        kept[FRONTAL] = kept[FRONTAL].fillna(kept[LATERAL])
        kept[LATERAL] = kept[LATERAL].fillna(kept[FRONTAL])

    conditions = _conditions(kept, settings)
    if listed is not None:
        conditions = {"in the split file": lambda left: left["study_id"].isin(listed), **conditions}

    funnel = [("in the collection", 0, len(kept))]
    excluded: list[tuple[str, str]] = []
    for step, condition in conditions.items():
        passes = condition(kept)
        excluded += [(study_id, step) for study_id in kept["study_id"][~passes]]
        kept = kept[passes]
        funnel.append((step, int((~passes).sum()), len(kept)))
        if kept.empty:
            counts = "; ".join(f"{name}: {remaining}" for name, _, remaining in funnel)
            raise CxrgenError(
                f"No study is left in the cohort ({counts}). "
                "Check the source, or relax the cohort's selection settings."
            )
    return Selection(
        kept.assign(image_row=range(len(kept))).reset_index(drop=True),
        pd.DataFrame(funnel, columns=["step", "removed", "remaining"]),
        pd.DataFrame(excluded, columns=["study_id", "step"]),
    )


def _conditions(collection: pd.DataFrame, settings: SelectionSettings) -> dict[str, Condition]:
    common_terms = set(count_terms(collection, settings.min_mesh_count)["term"])

    def is_labelled(studies: pd.DataFrame) -> "pd.Series[bool]":
        has_term = studies["mesh"].map(lambda terms: not common_terms.isdisjoint(terms))
        return studies[list(OBSERVATIONS)].any(axis=1) & has_term

    films = "frontal and lateral film" if settings.views == "both" else "a film"
    sentences = f"at least {settings.min_sentences} sentence{'s' * (settings.min_sentences > 1)}"
    labelled = {"an observation and a MeSH term": is_labelled} if settings.require_labels else {}
    return {
        films: lambda studies: studies[[FRONTAL, LATERAL]].notna().all(axis=1),
        "findings section": lambda studies: studies["findings"].str.strip() != "",
        sentences: lambda studies: (
            studies["findings"].map(split_sentences).map(len) >= settings.min_sentences
        ),
        **labelled,
        "normals under-sampled": lambda studies: _survives_undersampling(studies, settings),
    }


def _survives_undersampling(
    studies: pd.DataFrame, settings: SelectionSettings
) -> "pd.Series[bool]":
    normals = studies[studies[NO_FINDING]]
    allowed = len(normals)
    if settings.max_normal_share < 1:
        # Exact, since the share must end strictly below the limit.
        share = Fraction(str(settings.max_normal_share))
        allowed = max(0, math.ceil((len(studies) - len(normals)) * share / (1 - share)) - 1)
    dropped = normals.sample(max(0, len(normals) - allowed), random_state=settings.seed)
    return ~studies["study_id"].isin(dropped["study_id"])


def count_terms(studies: pd.DataFrame, min_count: float) -> pd.DataFrame:
    """The MeSH terms of at least `min_count` studies, commonest first."""
    counts = Counter(term for terms in studies["mesh"] for term in terms)
    common = sorted((-count, term) for term, count in counts.items() if count >= min_count)
    return pd.DataFrame([(term, -count) for count, term in common], columns=["term", "count"])


def choose_mesh_terms(samples: pd.DataFrame, min_count: int) -> pd.DataFrame:
    """The terms that models predict: counted on the training split, the threshold scaled to it."""
    train = samples[samples["split"] == "train"]
    terms = count_terms(train, min_count * len(train) / len(samples))
    if terms.empty:
        raise CxrgenError(
            "No MeSH term is common enough in the training split. "
            "Lower the cohort's selection.min_mesh_count."
        )
    return terms

"""Which studies enter a cohort (Hou et al., section IV-A)."""

import hashlib
import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction

import pandas as pd

from cxrgen.cohorts.settings import SelectionSettings
from cxrgen.cohorts.task import Task, has_text, whole_text
from cxrgen.errors import CxrgenError
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.labels.observations import NO_FINDING, OBSERVATIONS, binarize
from cxrgen.labels.outside.collection_labels import has_reports
from cxrgen.labels.sections import labelled_sections
from cxrgen.text.sentences import split_sentences

logger = logging.getLogger(__name__)

# Takes the paths of films, and gives those that cannot be used.
FindBroken = Callable[[Collection[str]], Collection[str]]
# Takes studies, and gives the ids of those with a turned film that cannot be set upright.
FindMisplaced = Callable[[pd.DataFrame], Collection[str]]

CHECK_SOURCE = "The set_aside/ tables of the source say what was left out, and why."


@dataclass(frozen=True)
class Selection:
    selected: pd.DataFrame
    funnel: pd.DataFrame
    excluded: pd.DataFrame


class Funnel:
    """The studies that are still in the cohort, and the step that removed each of the others."""

    def __init__(self, studies: pd.DataFrame, where: str | None = "in the cohort") -> None:
        """`where` is for the error that no study is left. With None, that is no error."""
        self.kept, self._where = studies, where
        self.steps = [("in the collection", 0, len(studies))]
        self.excluded: list[tuple[str, str]] = []

    def apply(self, step: str, passes: "pd.Series[bool]", way_out: str) -> None:
        self.excluded += [(study_id, step) for study_id in self.kept["study_id"][~passes]]
        self.kept = self.kept[passes]
        self.steps.append((step, int((~passes).sum()), len(self.kept)))
        if self.kept.empty and self._where:
            counts = "; ".join(f"{name}: {remaining}" for name, _, remaining in self.steps)
            raise CxrgenError(f"No study is left {self._where} ({counts}). {way_out}")

    def keep_ids(self, step: str, ids: Collection[str], way_out: str) -> None:
        self.apply(step, self.kept["study_id"].isin(ids), way_out)

    def selection(self, selected: pd.DataFrame) -> Selection:
        return Selection(
            selected.assign(image_row=range(len(selected))).reset_index(drop=True),
            pd.DataFrame(self.steps, columns=["step", "removed", "remaining"]),
            pd.DataFrame(self.excluded, columns=["study_id", "step"]),
        )


def select_studies(
    studies: pd.DataFrame,
    views: pd.DataFrame,
    observations: pd.DataFrame,
    mesh: pd.DataFrame,
    settings: SelectionSettings,
    listed: Collection[str] | None = None,
    find_broken: FindBroken | None = None,
    cohort: str = "NAME",
    imported: Collection[str] | None = None,
    task: Task | None = None,
    label_sections: Sequence[str] = ("findings",),
    find_misplaced: FindMisplaced | None = None,
    unused: Collection[str] = (),
) -> Selection:
    """Apply the conditions in turn. A study is counted under the first one that it fails.

    `listed` are the studies of a given split, and `imported` those of an imported label file.
    `find_broken` and `find_misplaced` are asked only about what would be selected. In a collection
    without reports, a study needs labels instead, and an unlabelled observation stays blank.
    `label_sections` are those that the source's observations were made from. `unused` is a given
    training split from which nothing can be learnt.
    """
    views, task = views.sort_values("image_id"), task or Task()
    everyone = with_labels(studies, observations, mesh, task, settings)
    funnel = Funnel(with_films(everyone, views, settings, listed))
    section = f"cohorts.{cohort}.selection"
    if listed is not None:
        funnel.keep_ids("in the split file", listed, "Check that the split is of this collection.")
    if unused:
        funnel.apply(
            "not in the training split", ~funnel.kept["study_id"].isin(unused), CHECK_SOURCE
        )
    if settings.views == "both":
        way_out = f"To keep studies with one view, set {section}.views to `any`."
        funnel.apply("frontal and lateral film", has_films(funnel.kept), way_out)
    else:
        step = "a frontal film" if listed is None else "a film"
        funnel.apply(step, has_films(funnel.kept), CHECK_SOURCE)

    unlabelled: list[str] = []
    if has_reports(studies):
        _require_text(funnel, studies, task, settings.min_sentences, cohort)
        if imported is not None:  # Labels that are unknown must not pass for negative ones.
            way_out = (
                "Add these studies to the label file, or change the source's observations.method."
            )
            funnel.keep_ids("in the label file", imported, way_out)
        elif task.target == "impression":
            _require_labelled_section(funnel, studies, label_sections)
        if settings.require_labels:
            _require_labels(funnel, everyone, settings.min_mesh_count, section)
    else:
        given = observations.set_index("study_id")[list(OBSERVATIONS)].notna()
        unlabelled, labelled = list(given.columns[~given.any()]), given.index[given.any(axis=1)]
        funnel.keep_ids("labels", labelled, "Give these studies their labels.")
    way_out = f"All are normal: set {section}.max_normal_share to 1."
    funnel.apply("normals under-sampled", _survives_undersampling(funnel.kept, settings), way_out)

    require_readable(funnel, views, settings, listed, find_broken, find_misplaced)
    if settings.sample and (left := len(funnel.kept)) < settings.sample:
        logger.warning("Warning: only %d studies are left for %s.sample.", left, section)
    return funnel.selection(funnel.kept.assign(**dict.fromkeys(unlabelled)))


def with_labels(
    studies: pd.DataFrame,
    observations: pd.DataFrame,
    mesh: pd.DataFrame,
    task: Task,
    settings: SelectionSettings,
) -> pd.DataFrame:
    """Each study's ids, the texts of the task, and whether it has each observation."""
    everyone = studies[["study_id", "patient_id"]].join(task.texts(studies))
    everyone = everyone.merge(mesh).merge(observations)
    everyone[list(OBSERVATIONS)] = binarize(everyone, settings.uncertain_is_positive)
    return everyone


def require_readable(
    funnel: Funnel,
    views: pd.DataFrame,
    settings: SelectionSettings,
    listed: Collection[str] | None,
    find_broken: FindBroken | None,
    find_misplaced: FindMisplaced | None,
) -> None:
    """The last steps, which decode films and so are asked only of what would be selected."""
    funnel.kept, drawn, misplaced = _draw_readable(
        funnel.kept, views, settings, listed, find_broken, find_misplaced
    )
    if find_broken:
        funnel.apply("readable films", has_films(funnel.kept), CHECK_SOURCE)
    if misplaced:
        step, passes = "films that can be set upright", ~funnel.kept["study_id"].isin(misplaced)
        funnel.apply(step, passes, "Turn the films upright. `cxrgen check` lists a manifest's.")
    if settings.sample:
        funnel.keep_ids(f"in a sample of {settings.sample}", drawn, CHECK_SOURCE)


def with_films(
    studies: pd.DataFrame,
    views: pd.DataFrame,
    settings: SelectionSettings,
    listed: Collection[str] | None,
) -> pd.DataFrame:
    """Add the path of each study's first film of each view, or a missing value."""
    first_films, films = views.drop_duplicates(["study_id", "view"]), {}
    for view in (FRONTAL, LATERAL):
        paths = first_films[first_films["view"] == view].set_index("study_id")["path"]
        films[view] = studies["study_id"].map(paths).astype(paths.dtype)  # Even if none has it.
    if settings.views == "any":  # The one film stands for both views.
        # Models would read a lateral film as a frontal one. Only a given split is worth that,
        # since its scores compare with others' only while it is whole.
        if listed is not None:
            films[FRONTAL] = films[FRONTAL].fillna(films[LATERAL])
        films[LATERAL] = films[LATERAL].fillna(films[FRONTAL])
    return studies.assign(**films)


def has_films(studies: pd.DataFrame) -> "pd.Series[bool]":
    return studies[[FRONTAL, LATERAL]].notna().all(axis=1)


def _require_text(
    funnel: Funnel, studies: pd.DataFrame, task: Task, min_sentences: int, cohort: str
) -> None:
    step = f"{' and '.join(task.sections)} section{'s' * (task.target == 'both')}"
    lacking = [name for name in task.sections if not has_text(studies, name).any()]
    way_out = f"No report has the {''.join(lacking)}: change cohorts.{cohort}.target."
    funnel.apply(step, has_text(funnel.kept, "findings"), way_out if lacking else CHECK_SOURCE)

    # Most impressions are one sentence, so it is the report as a whole that must be long enough.
    texts = studies["findings"] if task.target == "findings" else whole_text(studies)
    by_study = dict(zip(studies["study_id"], texts, strict=True))
    counts = funnel.kept["study_id"].map(lambda study: len(split_sentences(by_study[study])))
    step = f"at least {min_sentences} sentence{'s' * (min_sentences > 1)}"
    funnel.apply(step, counts >= min_sentences, f"Lower cohorts.{cohort}.selection.min_sentences.")


def _require_labelled_section(
    funnel: Funnel, studies: pd.DataFrame, sections: Sequence[str]
) -> None:
    """A study with only an impression would otherwise pass for one with nothing to report."""
    step = f"{' or '.join(labelled_sections(studies, sections))} to label"
    way_out = "Add `impression` to the source's observations.sections."
    funnel.keep_ids(step, with_labelled_section(studies, sections), way_out)


def with_labelled_section(studies: pd.DataFrame, sections: Sequence[str]) -> "pd.Series[str]":
    found = [has_text(studies, name) for name in labelled_sections(studies, sections)]
    return studies["study_id"][pd.concat(found, axis=1).any(axis=1)]


def _require_labels(
    funnel: Funnel, collection: pd.DataFrame, min_mesh_count: int, section: str
) -> None:
    common_terms = set(count_terms(collection, min_mesh_count)["term"])
    has_term = funnel.kept["mesh"].map(lambda terms: not common_terms.isdisjoint(terms))
    has_observation = funnel.kept[list(OBSERVATIONS)].any(axis=1)
    way_out = f"Lower {section}.min_mesh_count, or set {section}.require_labels to false."
    funnel.apply("an observation and a MeSH term", has_observation & has_term, way_out)


def _draw_readable(
    studies: pd.DataFrame,
    views: pd.DataFrame,
    settings: SelectionSettings,
    listed: Collection[str] | None,
    find_broken: FindBroken | None,
    find_misplaced: FindMisplaced | None,
) -> tuple[pd.DataFrame, "pd.Series[str]", set[str]]:
    """Return `studies` without broken films, the ids to select, and the ids with a misplaced film.

    A study's next film of that view replaces a broken one, and the next study replaces a lost one.
    """
    misplaced: set[str] = set()
    while True:
        drawn = studies[has_films(studies) & ~studies["study_id"].isin(misplaced)]
        if settings.sample:
            drawn = draw_sample(drawn, settings.sample, settings.sample_normal_share, settings.seed)
        broken = find_broken({*drawn[FRONTAL], *drawn[LATERAL]}) if find_broken else ()
        if broken:
            views = views[~views["path"].isin(broken)]
            studies = with_films(studies, views, settings, listed)
        elif find_misplaced and (found := find_misplaced(drawn)):
            misplaced.update(found)
        else:
            return studies, drawn["study_id"], misplaced


def draw_sample(
    studies: pd.DataFrame, size: int, normal_share: float | None, seed: int
) -> pd.DataFrame:
    """A seeded sample, in the order given. If normal or abnormal studies run short, others fill it.

    A study's rank depends on its id alone, so removing one study lets in only the next in rank.
    """
    if len(studies) <= size:
        return studies
    queue = studies.sort_values(
        "study_id",
        key=lambda ids: ids.map(lambda id_: hashlib.sha256(f"{seed} {id_}".encode()).hexdigest()),
    )
    normal, other = queue.index[queue[NO_FINDING]], queue.index[~queue[NO_FINDING]]
    wanted = size * len(normal) // len(queue) if normal_share is None else size * normal_share
    count = min(max(round(wanted), size - len(other)), len(normal))
    return studies[studies.index.isin(normal[:count].append(other[: size - count]))]


def _survives_undersampling(
    studies: pd.DataFrame, settings: SelectionSettings
) -> "pd.Series[bool]":
    normals = studies[studies[NO_FINDING]]
    allowed = len(normals)
    if settings.max_normal_share < 1:
        # Exact arithmetic, since the share must end strictly below the limit.
        share = Fraction(str(settings.max_normal_share))
        allowed = max(0, math.ceil((len(studies) - len(normals)) * share / (1 - share)) - 1)
    dropped = normals.sample(max(0, len(normals) - allowed), random_state=settings.seed)
    return ~studies["study_id"].isin(dropped["study_id"])


def count_terms(studies: pd.DataFrame, min_count: float) -> pd.DataFrame:
    """The MeSH terms of at least `min_count` studies, commonest first."""
    counts = Counter(term for terms in studies["mesh"] for term in terms)
    common = sorted((-count, term) for term, count in counts.items() if count >= min_count)
    return pd.DataFrame([(term, -count) for count, term in common], columns=["term", "count"])


def choose_mesh_terms(samples: pd.DataFrame, min_count: int, cohort: str = "NAME") -> pd.DataFrame:
    """The terms that models predict. Only the training split counts, so `min_count` is scaled."""
    train = samples[samples["split"] == "train"]
    terms = count_terms(train, min_count * len(train) / len(samples))
    if len(train) and not has_reports(samples):
        raise CxrgenError(
            "The collection has labels and no reports, so it can test a model but train none. Set "
            f"cohorts.{cohort}.split to {{train: 0, val: 0, test: 1}}, and list saved systems."
        )
    if len(train) and terms.empty:
        most = max(count_terms(train, 1)["count"], default=0)
        way_out = (
            f"Lower cohorts.{cohort}.selection.min_mesh_count to "
            f"{most * len(samples) // len(train)}, or add studies."
            if most
            else "Check the source's mesh settings."
        )
        raise CxrgenError(
            f"No MeSH term is common enough: the commonest is in {most} of the {len(train)} "
            f"training studies. {way_out} If the reports are not in English, give the source's "
            "mesh.lexicon."
        )
    return terms

"""The sentences that reports are made of: our own for findings, and radiologists' for the rest."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from cxrgen.artifacts.parquet import Artifact
from cxrgen.labels.contradictions import finder_for
from cxrgen.labels.labeler import Labeler, Mention
from cxrgen.labels.observations import NEGATIVE
from cxrgen.text.sentences import split_sentences

T = TypeVar("T", bound=Hashable)

# The sentences of the assertive style, which gives no side, size or age.
STATEMENTS = {
    "Enlarged Cardiomediastinum": "The mediastinum is widened.",
    "Cardiomegaly": "The heart is enlarged.",
    "Lung Lesion": "There is a pulmonary nodule.",
    "Lung Opacity": "There is a lung opacity.",
    "Edema": "There is pulmonary edema.",
    "Consolidation": "There is consolidation.",
    "Pneumonia": "There is pneumonia.",
    "Atelectasis": "There is atelectasis.",
    "Pneumothorax": "There is a pneumothorax.",
    "Pleural Effusion": "There is a pleural effusion.",
    "Pleural Other": "There is pleural thickening.",
    "Fracture": "There is a fracture.",
    "Support Devices": "There is a support device.",
}
FINDINGS = tuple(STATEMENTS)
NOTHING_SEEN = "No finding is seen."  # For a collection whose reports share no normal sentence.
NOTHING_TO_REPORT = "No finding can be reported."  # Likewise, without denying anything.

# What a normal sentence is about. Two that share a topic would say one thing twice.
_TOPICS = {
    "heart": r"heart|cardi(?!opulm)",
    "mediastinum": "mediastin",
    "lungs": r"\blungs?\b",
    "airspace": "consolidat|air ?space|alveolar|opacit|infiltrat|pneumonia",
    "nodules": r"nodul|\bmass",
    "edema": "edema",
    "vessels": "vascula",
    "effusion": "effusion|pleural (space|fluid)",
    "pneumothorax": "pneumothora|pleural (space|air)",
    "bones": r"\bbon[ey]|osse|skelet|spine|\bribs?\b|fracture",
    "trachea": "trachea",
}
# A radiologist may write these beside an old or slight finding. Our statements have no such
# qualifier, so they would clash.
_ALSO_DENIED = {
    _TOPICS["bones"]: {"Fracture"},
    "consolidat|air ?space|opacit|infiltrat": {"Consolidation", "Pneumonia"},
    r"(lung|pulmonary|thoracic) (abnormal|finding|process|disease)"
    r"|lungs.* (acute|active) (abnormal|finding|process|disease)": {"Lung Opacity"},
}
# These compare with an earlier film or point at another sentence, and the system has neither.
_REFERS = re.compile(
    r"stable|change|interval|again|remain|prior|previous|otherwise|\bother\b", re.I
)
# This word is dropped, so that "grossly clear" rules out an opacity of any size.
_NARROWING = re.compile(r"\bgrossly ", re.I)

_VERDICTS = (
    "(with[ ])?no|not|nothing|without|negative|free"
    "|normal(ly)?|clear|unremarkable|intact|midline|well"
)
# There is no side or de-identifier's mask here, and no word that brings in an exception.
_KNOWN = re.compile(
    rf"""{_VERDICTS}
    |the|an?|and|n?or|of|for|in|to|within|under|below|there|both|any|we
    |is|are|(appear|look|show|see|suggest|reveal|demonstrate)s?
    |seen|found|noted|present|identified|demonstrated|detected|visible|visualized|imaged
    |heart|cardiac|cardio|(cardio)?(mediastin(um|al)|pulmonary)|hil(a|ar)|aort(a|ic)|trachea
    |lungs?|pleural?|airways|vascula(r|rity|ture)|central|diaphragms?|chest|(intra)?thora(x|cic)
    |bon(es?|y)|osseo?us|skeletal|ribs?|spine|soft|tissues?|upper[ ]abdomen
    |size|contours?|silhouettes?|configuration|appearance|caliber|limits|volumes|patient|age
    |structures|collections?|spaces?|areas?|air|airspace|alveolar|inflated|expanded|aerated
    |bilaterally|evidence|signs?|findings?|abnormalit(y|ies)|disease|process
    |focal|acute|active|large|displaced|suspicious|definite|typical|convincing|overt
    |noncalcified|overall|grossly|significantly|specifically|[,.-]""",
    re.VERBOSE,
)

# A row for each training report. `denies` has the findings that each normal sentence rules out.
WORDING = Artifact(
    "grounded-wording",
    {
        "report": pa.string(),
        "normal_sentences": pa.list_(pa.string()),
        "denies": pa.list_(pa.list_(pa.string())),
    },
)


def topics(sentence: str) -> frozenset[str]:
    return frozenset(name for name, words in _TOPICS.items() if re.search(words, sentence, re.I))


def shared(
    contents: Iterable[Iterable[T]], least: int, patients: Iterable[Hashable] | None = None
) -> set[T]:
    """What the reports of `least` patients hold. By default, each report is another patient's."""
    holders: dict[T, set[Hashable]] = defaultdict(set)
    for content, patient in zip(contents, count() if patients is None else patients, strict=False):
        for item in content:
            if len(holders[item]) < least:
                holders[item].add(patient)
    return {item for item in holders if len(holders[item]) >= least}


def mine_wording(
    reports: Sequence[str], least: int, patients: Iterable[Hashable] | None = None
) -> pd.DataFrame:
    """A normal sentence says only what is normal, and is in the reports of `least` patients."""
    split = [dict.fromkeys(map(_closed, split_sentences(report))) for report in reports]
    denies = normal_sentences(shared(split, least, patients), Labeler())
    normal = [
        without_repeats([text for text in sentences if text in denies]) for sentences in split
    ]
    return pd.DataFrame(
        {
            "report": reports,
            "normal_sentences": normal,
            "denies": [[denies[sentence] for sentence in sentences] for sentences in normal],
        }
    )


def normal_sentences(sentences: Iterable[str], labeler: Labeler) -> dict[str, list[str]]:
    """The sentences that say only what is normal, each with the findings that it rules out."""
    finder = finder_for(labeler)
    denies = {}
    for sentence in filter(stands_alone, sentences):
        mentions = labeler.explain(sentence)
        if _says_only_normal(sentence, mentions):
            # "No large effusion" would not contradict a small one, but sizes are not predicted.
            denied = {mention.observation for mention in mentions}
            for words, findings in _ALSO_DENIED.items():
                denied |= findings if re.search(words, sentence, re.I) else set()
            readings = [sentence, _NARROWING.sub("", sentence)]
            denies[sentence] = [
                finding
                for finding, statement in STATEMENTS.items()
                if finding in denied or finder.in_report(" ".join([statement, *readings]))
            ]
    return denies


def _says_only_normal(sentence: str, mentions: Sequence[Mention]) -> bool:
    """Whether a sentence gives a normal verdict, in known words or those that its `mentions` deny.

    The labeler's silence is not enough: it passes over low lung volumes, surgical clips, the views
    taken and other languages.
    """
    if any(mention.value != NEGATIVE for mention in mentions):
        return False
    denied = {word for mention in mentions for word in mention.phrase.split()}
    words = re.findall(r"upper abdomen|with no\b|\w+|\S", sentence.lower())
    has_verdict = any(re.fullmatch(_VERDICTS, word) for word in words)
    return has_verdict and all(word in denied or _KNOWN.fullmatch(word) for word in words)


def _closed(sentence: str) -> str:
    return f"{sentence[0].upper()}{sentence[1:]}".rstrip(". ") + "."


def stands_alone(sentence: str) -> bool:
    """False if the sentence refers to another, or would change how the next one is read."""
    whole = ":" not in sentence and len(split_sentences(f"{sentence} {sentence}")) == 2
    return whole and not _REFERS.search(sentence)


def without_repeats(sentences: Sequence[str]) -> list[str]:
    kept: list[str] = []
    covered: set[str] = set()
    for sentence in sentences:
        if not (about := topics(sentence)) or about - covered:
            kept.append(sentence)
            covered |= about
    return kept

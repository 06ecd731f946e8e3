"""What other programs call their columns, and what the words of a heading say that it holds."""

import re
from collections.abc import Collection, Iterable
from enum import Enum, auto
from functools import lru_cache

from cxrgen.artifacts.table_header import fold_name

KEY = "key"  # Stands for the keys of a JSON object.
BARE = "(unnamed)"  # Stands for texts that have no heading.
FILM_IDS = (
    *("dicom_id", "image_id", "image", "images", "image_path", "image_name", "path"),
    *("file", "file_name", "frontal", "lateral"),
)
IDS = ("study_id", "study", KEY, "id", "uid", "case_id", "question_id", *FILM_IDS)
PATIENT_IDS = ("patient_id", "subject_id", "patient")
FINDINGS, IMPRESSION = "findings", "impression"


class Role(Enum):
    OUTPUT = auto()
    REFERENCE = auto()
    LABEL = auto()  # A reference in some files, and a class or a list of terms in others.
    REPORT = auto()  # A report, but the heading does not say whose.
    PROMPT = auto()
    CONTEXT = auto()  # Never a report: an id, a measure, an indication or a model's reasoning.
    REMARK = auto()  # Seldom a report.
    UNKNOWN = auto()


_WORDS = {
    Role.OUTPUT: "generated generation generate gen predicted prediction predict pred hypothesis "
    "hypotheses hyp hypo candidate cand output response resp res completion decoded inference ai",
    Role.REFERENCE: "reference ref gt ground truth groundtruth true gold golden expected",
    Role.LABEL: "label target tgt real actual original orig solution radiologist human",
    Role.REPORT: "report text txt caption answer finding impression sentence sent assistant",
    Role.PROMPT: "prompt query question instruction input user system problem",
    Role.CONTEXT: "id uid index idx image img path file filename name split view error warning "
    "context indication history comparison technique clinical reason exam examination procedure "
    "reasoning cot think thinking thought rationale explanation mesh tag term assessed "
    "score prob probability time token len length count age seed step epoch fold",
    Role.REMARK: "note comment remark description",
}
_ROLES = {
    spelling: role
    for role, words in _WORDS.items()
    for word in words.split()
    for spelling in (word, f"{word}s")
}
_FILLERS = {"model", "section", "raw", "final", "full", "clean", "cleaned", "radiology"}
_OF_ANOTHER_STUDY = {"prior", "previous", "prev", "retrieved", "similar", "example"}
_MEASURES = {
    *("score", "prob", "label", "rank", "time", "duration", "latency", "second", "m", "age"),
    *("token", "word", "char", "len", "length", "count", "size", "width", "height"),
    *("seed", "step", "epoch", "fold"),
}
_KNOWN = set(map(fold_name, (*IDS, *PATIENT_IDS, "split", "error", "view")))
# Words that are run together, as in GENERATEDREPORT, are parted before their noun.
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^A-Za-z _.()/-]+")
_NOUN = re.compile(r"(?<=\w\w)(?<!con)(?=(?:report|text|caption|findings|impression)s?$)")

_SECTIONS = dict.fromkeys(("sectionfindings", "sectionimpression"), Role.REFERENCE)
# The headings that tell a program's form, and what the form means by some of its headings.
_FORMS = [
    # ReXrank and CheXpert Plus. Their `report` is the radiologist's, with all its headings.
    ({"sectionfindings", "report"}, _SECTIONS | {"report": Role.CONTEXT}),
    ({"sectionfindings", "keyimagepath"}, _SECTIONS),
    # ms-swift repeats the response as the last of the messages.
    ({"response", "labels"}, {"labels": Role.REFERENCE, "messages.assistant": Role.CONTEXT}),
    ({"answerid", "text"}, {"text": Role.OUTPUT}),  # LLaVA's answers.
    ({"instruction", "output"}, {"output": Role.REPORT}),  # An Alpaca data set.
    ({"report", "findings", "error"}, {"findings": Role.CONTEXT}),  # `cxrgen predict`.
]


def roles_of(headings: Collection[str]) -> dict[str, Role]:
    """By the file's form where that is known, and otherwise by each heading's words."""
    folded, meanings = set(map(fold_name, headings)), dict[str, Role]()
    for signs, meaning in _FORMS:
        meanings |= meaning if signs <= folded else {}
    return {heading: meanings.get(fold_name(heading)) or role_of(heading) for heading in headings}


@lru_cache(maxsize=4096)
def role_of(heading: str) -> Role:
    if heading == BARE:
        return Role.REPORT
    words = words_of(heading)
    if fold_name(heading) in _KNOWN or not _OF_ANOTHER_STUDY.isdisjoint(words):
        return Role.CONTEXT
    roles = [_ROLES.get(word) for word in words]
    # The later word decides between `output_reasoning` and `reasoning_output`.
    for role in reversed(roles):
        if role in (Role.OUTPUT, Role.REFERENCE):
            return Role.REFERENCE if Role.REFERENCE in roles else role
        if role in (Role.PROMPT, Role.CONTEXT):
            return role
    if Role.LABEL in roles:
        return Role.LABEL
    if Role.REPORT in roles and names_reports(heading.rpartition(".")[2]):
        return Role.OUTPUT if "model" in words else Role.REPORT
    return Role.REMARK if Role.REMARK in roles else Role.UNKNOWN


def names_reports(heading: str) -> bool:
    """Whether every word of it is one for a column of reports, so that it cannot be a value."""
    words = [word for word in words_of(heading) if word not in _FILLERS]
    texts = (Role.OUTPUT, Role.REFERENCE, Role.LABEL, Role.REPORT)
    is_sentence = heading.rstrip().endswith(".")
    return bool(words) and not is_sentence and all(_ROLES.get(word) in texts for word in words)


def is_known(heading: str) -> bool:
    return fold_name(heading) in _KNOWN or names_reports(heading)


def mentions_reports(heading: str) -> bool:
    return any(_ROLES.get(word) == Role.REPORT for word in words_of(heading))


def names_a_measure(heading: str) -> bool:
    """Then its numbers match the studies' only by chance."""
    words = words_of(heading)
    return bool(words) and (words[-1].removesuffix("s") in _MEASURES or words[0] in ("n", "num"))


def section_of(heading: str) -> str | None:
    """The one section of a report that the heading names, if it names just one."""
    words = {word.removesuffix("s") for word in words_of(heading)}
    named = [name for name in (FINDINGS, IMPRESSION) if name.removesuffix("s") in words]
    return named[0] if len(named) == 1 else None


def words_of(heading: str) -> list[str]:
    return [part for word in _WORD.findall(heading.strip()) for part in _NOUN.split(word.lower())]


def spelled(names: Iterable[str], headings: Iterable[str]) -> list[str]:
    """Those of `names` that are among the headings, in the headings' own case and spacing."""
    by_fold = {fold_name(heading): heading for heading in headings}
    return [by_fold[name] for name in map(fold_name, names) if name in by_fold]

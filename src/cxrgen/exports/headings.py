"""What other programs call their columns, and what the words of a heading say that it holds."""

import re
from collections.abc import Collection, Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile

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


TEXT_ROLES = (Role.OUTPUT, Role.REFERENCE, Role.LABEL, Role.REPORT)
_WORDS = {
    Role.OUTPUT: "generated generation generate gen predicted prediction predict pred hypothesis "
    "hypotheses hyp hypo candidate cand output response resp res completion decoded inference ai",
    Role.REFERENCE: "reference ref gt ground truth groundtruth true gold golden expected",
    Role.LABEL: "label target tgt real actual original orig solution radiologist human",
    Role.REPORT: "report text txt caption answer finding impression sentence sent assistant",
    Role.PROMPT: "prompt query question instruction input user system problem",
    Role.CONTEXT: "id uid index idx path file filename name status error warning context "
    "indication history comparison technique reason referral symptom protocol "
    "reasoning think thinking thought rationale explanation mesh tag term assessed",
    Role.REMARK: "note comment remark description",
}
_ROLES = {
    spelling: role
    for role, words in _WORDS.items()
    for word in words.split()
    for spelling in (word, f"{word}s")
}
_FILLERS = {"model", "section", "raw", "final", "full", "clean", "cleaned", "radiology"}
# These say that a column is no report only if no other word says what it is.
_DETAILS = {"image", "img", "split", "view", "clinical", "exam", "examination", "procedure", "cot"}
_CONDITIONS = {"with", "without", "w", "wo", "no", "from", "given", "using", "after", "plus"}
_OF_ANOTHER_STUDY = {"prior", "previous", "prev", "similar", "example"}
_IMPRESSIONS = {IMPRESSION, "conclusion", "summary", "diagnosis", "assessment", "opinion"}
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
_NOTICES = dict.fromkeys(("warning", "error", "notassessed"), Role.CONTEXT)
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
    ({"report", "warning", "error"}, _NOTICES),
]


def roles_by_form(headings: Collection[str]) -> dict[str, Role]:
    """The roles that a known program gives these headings, if the file is in its form."""
    folded, meanings = set(map(fold_name, headings)), dict[str, Role]()
    for signs, meaning in _FORMS:
        meanings |= meaning if signs <= folded else {}
    return {heading: role for heading in headings if (role := meanings.get(fold_name(heading)))}


@lru_cache(maxsize=4096)
def role_of(heading: str) -> Role:
    if heading == BARE:
        return Role.REPORT
    words = words_of(heading)
    # In `output_with_context`, the words from "with" on only say how the output was made.
    words = words[:1] + list(takewhile(lambda word: word not in _CONDITIONS, words[1:]))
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
    if not _DETAILS.isdisjoint(words[-1:] if Role.REPORT in roles else words):
        return Role.CONTEXT
    return Role.REMARK if Role.REMARK in roles else Role.UNKNOWN


def names_reports(heading: str) -> bool:
    """Whether all its words are names for reports, so that it is a heading and not a value."""
    words = [word for word in words_of(heading) if word not in _FILLERS]
    is_sentence = heading.rstrip().endswith(".")
    return bool(words) and not is_sentence and all(_ROLES.get(w) in TEXT_ROLES for w in words)


def is_plain(heading: str) -> bool:
    """Whether every word of the heading has a role, so that none can be a model's name."""
    return all(word in _ROLES for word in words_of(heading.rpartition(".")[2]))


def is_known(heading: str) -> bool:
    return fold_name(heading) in _KNOWN or names_reports(heading)


def mentions_reports(heading: str) -> bool:
    return any(_ROLES.get(word) == Role.REPORT for word in words_of(heading))


def names_a_measure(heading: str) -> bool:
    """Whether it heads a count or a score, whose numbers may equal study ids by chance."""
    words = words_of(heading) or [""]
    is_count = words[0] in ("n", "num") and words[-1].endswith("s")
    return is_count or words[-1].removesuffix("s") in _MEASURES


def section_of(heading: str) -> str | None:
    """The one section of a report that the heading names, if it names just one."""
    words = {form for word in words_of(heading) for form in (word, word.removesuffix("s"))}
    named = [FINDINGS] * ("finding" in words) + [IMPRESSION] * bool(words & _IMPRESSIONS)
    return named[0] if len(named) == 1 else None


def words_of(heading: str) -> list[str]:
    return [part for word in _WORD.findall(heading.strip()) for part in _NOUN.split(word.lower())]


def spelled(names: Iterable[str], headings: Iterable[str]) -> list[str]:
    """Those of `names` that are among the headings, in the headings' own case and spacing."""
    by_fold = {fold_name(heading): heading for heading in headings}
    return [by_fold[name] for name in map(fold_name, names) if name in by_fold]

"""What a normal sentence claims, and the part of it that a model's sight can support.

A sentence denies what it names. One that calls a whole organ normal also denies every grave
finding there, and one that gives only a size or a contour denies only a change of that.
"""

import re
from collections.abc import Collection, Set
from functools import cache

from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.findings.reader import read_findings


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE)


_BONES = r"\bbon(es?|y)\b|osse|skelet|spine|\bribs?\b"
_ANY_OPACITY = "(?<!space )(?<!alveolar )opacit"
# These words deny the findings beside them, whatever else the sentence says.
_IMPLIED = {
    _pattern("heart|cardiac|cardio ?mediastin"): ("cardiomegaly",),
    _pattern("mediastin"): ("wide_mediastinum",),
    _pattern(r"\bhil(a|ar|um)\b"): ("hilar_enlargement",),
    _pattern("aort"): ("tortuous_aorta", "dilated_aorta"),
    _pattern("trachea|midline"): ("mediastinal_shift",),
    _pattern("vascula"): ("vascular_congestion",),
    _pattern("airways"): ("airway_disease",),
    _pattern("inflated|expanded|aerated|volumes"): ("low_volumes", "hyperinflation"),
    _pattern("diaphragm"): ("elevated_diaphragm",),
    _pattern("abdomen"): ("free_air",),
    _pattern("soft tissue"): ("subcutaneous_air",),
    _pattern(_BONES): ("fracture",),
    # A nodule is an opacity too, though not one of the airspaces.
    _pattern(f"suspicious|{_ANY_OPACITY}"): ("nodule", "mass"),
}
_ANYTHING = _pattern(
    r"(?<!space )(?<!alveolar )\b(abnormalit(y|ies)|findings?|disease|process)\b(?! of)"
)
_ALL_IS_WELL = _pattern(r"\b(clear(?! of)|normal|unremarkable|intact|negative(?! for))\b")
_SHAPE = _pattern("size|contour|silhouette|configuration|caliber|enlarge|widen")
_PARTS = {
    "lungs": _pattern(r"\blungs\b|\b(lung|pulmonary)\b(?! (vascula|volumes|edema))"),
    "pleura": _pattern("pleura(?!l (effusion|fluid|air|thickening))"),
    "bones": _pattern(_BONES),
}
_WHOLE_CHEST = _pattern(r"cardio ?pulmonary|chest|intrathoracic|(?<!bony )(?<!of the )thorax")
# Calling one of these normal, and not just its shape, denies what lies within it.
_WITHIN = {
    _pattern(r"\bheart\b"): "pericardial_effusion",
    _pattern("mediastinum"): "pneumomediastinum",
}

_SEEN = "seen|found|noted|present|identified|demonstrated|detected|visuali[sz]ed"
_LIST = _pattern(
    r"(?P<lead>.*?\b(no|without|negative for|(free|clear) of)( (evidence|signs?|findings?) of)?) "
    r"(?P<items>.+?)"
    rf"(?P<tail>( is| are)? ({_SEEN}))?\."
)
_CLAUSE = _pattern(rf"\b(is|are|appears?|looks?|{_SEEN})\b|{_ALL_IS_WELL.pattern}")
_BETWEEN_ITEMS = _pattern(r"(?:,? (?:n?or|and) |, )(?:no )?")
_PLURAL = _pattern(r"(?<![si])s\b")
_CLEAR_LUNGS = _pattern(r"\blungs\b.*\bclear\b|\bclear lungs\b")
_NO_AIRSPACE_DISEASE = "The lungs are free of focal airspace disease."


@cache
def grave_findings() -> tuple[str, ...]:
    """The critical findings, and then the major ones."""
    findings = lexicon().findings
    return tuple(
        name
        for gravity in ("critical", "major")
        for name in findings
        if findings[name].gravity == gravity
    )


def not_assessed(visible: Set[str], stated: Collection[str]) -> list[str]:
    """The grave findings that are not `visible`, and not `stated` by name or by observation."""
    findings = lexicon().findings
    return [
        name
        for name in grave_findings()
        if name not in visible and {name, findings[name].observation}.isdisjoint(stated)
    ]


def claims(sentence: str) -> frozenset[str]:
    """The findings that a normal sentence denies: every grave one, if it is not understood."""
    denied = set(read_findings(sentence).denied)
    denied.update(name for words in _IMPLIED if words.search(sentence) for name in _IMPLIED[words])
    denies_anything = _ANYTHING.search(sentence)
    if denies_anything or _ALL_IS_WELL.search(sentence):
        parts = [part for part, words in _PARTS.items() if words.search(sentence)]
        denied.update(name for name in grave_findings() if lexicon().findings[name].region in parts)
        if not _SHAPE.search(sentence):
            denied.update(name for words, name in _WITHIN.items() if words.search(sentence))
        if _WHOLE_CHEST.search(sentence) or (denies_anything and not parts):
            denied.update(grave_findings())
    return frozenset(denied or grave_findings())


def narrowed(sentence: str, visible: Set[str]) -> str | None:
    """The sentence, or as much of it as denies only `visible` findings. None if no part does."""
    limited = _limited(sentence)
    readings = [sentence, limited, _shortened_list(limited, visible)]
    if _CLEAR_LUNGS.search(sentence):
        readings.append(_NO_AIRSPACE_DISEASE)
    return next((reading for reading in readings if reading and claims(reading) <= visible), None)


def _limited(sentence: str) -> str:
    """The heart becomes its size, the mediastinum its contour, and an opacity an airspace one."""
    sentence = _pattern(rf"(lung |pulmonary )?{_ANY_OPACITY}").sub("airspace opacit", sentence)
    if _SHAPE.search(sentence):
        return sentence
    sentence = _pattern(r"\bheart\b(?! failure)").sub(r"\g<0> size", sentence)
    return _pattern(r"\b(mediastin)um").sub(r"\1al contour", sentence)


def _shortened_list(sentence: str, visible: Set[str]) -> str | None:
    """A list of what is absent, with only the `visible` findings and a verb that agrees."""
    parts = _LIST.fullmatch(sentence)
    if not parts or _CLAUSE.search(parts["items"]):
        return None
    items = [
        item
        for item in _BETWEEN_ITEMS.split(parts["items"])
        if read_findings(f"No {item}.").denied and claims(f"No {item}.") <= visible
    ]
    if not items:
        return None
    lead, tail = parts["lead"], parts["tail"] or ""
    # "Specifically" points back at a verdict, which may have been left out.
    if _ALL_IS_WELL.search(lead) or lead.lower().startswith("specifically"):
        lead = "No"
    if lead.lower().endswith("no"):
        lead = _pattern("(?<=^there )(is|are)").sub(_verb_of(items[0]), lead)
        tail = _pattern("(?<=^ )(is|are)").sub(_verb_of(items[-1]), tail)
    listed = " or ".join(items) if len(items) < 3 else f"{', '.join(items[:-1])}, or {items[-1]}"
    return f"{lead} {listed}{tail}."


def _verb_of(noun: str) -> str:
    return "are" if _PLURAL.search(noun) else "is"

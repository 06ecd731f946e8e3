"""Tells words about a film from people's names, by the labeler's and the lexicon's own words."""

import re
from functools import cache
from itertools import pairwise

from cxrgen.labels.engine.rule_files import (
    DEFAULT_RULES,
    CueFile,
    EvidenceFile,
    GrammarFile,
    ObservationFile,
    read_rule_file,
    words_in,
)
from cxrgen.labels.findings.lexicon import FINDING_RULES, ModifierFile, lexicon
from cxrgen.labels.findings.reader import read_findings

# A quick sign that a text is about what a film shows. An examination's title has none of these.
FILM_WORD = re.compile(
    r"\b(?:lungs?\b|heart\b|cardi[ao]|pulmon|pleur|mediastin|hil(?:a|um|ar)\b|aort|trache|diaphragm"
    r"|hemi(?:dia|thor)|pneumo|effusion|consolidat|infiltrat|opaci|atelect|o?edema|emphysem|nodul"
    r"|granulom|mass\b|fractur|bon(?:es?|y)\b|osseous|skelet|spine|ribs?\b|tissue|vascul|vessel"
    r"|airspace|airway|lobes?\b|apic[ae]|bas(?:e|es|al|ilar)\b|costo[pcv]|stern(?:um|al|ot)|tubes?\b"
    r"|lines?\b|catheter|device|pacemaker|hardware|picc\b|interstit|degenerat|calcif|scoli|infect"
    r"|thoracic|silhouette|prominen|mild(?:ly)?\b|severe|clear(?:ed|ing)?\b|normal|unremarkable"
    r"|negative|stable\b|unchanged|acute|enlarge|chronic|left\b|right\b)",
    re.IGNORECASE,
)
WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
# The rules know these words, but people are called so too.
_GIVEN_NAMES = frozenset("frank mark will may ray grant max art rose bill pat ed al".split())  # noqa: SIM905
_SURNAMES = frozenset("bone lung heart mass port swan hickman kerley pace staples".split())  # noqa: SIM905
# A mask, or the ending of a medical word.
_NO_NAME = re.compile(
    r"xx+|.{3,}(?:itis|[aeo]sis|oma|tomy|plasty|pathy|megaly|cardia|[aiu]ted|ical|[hgn]eal|ular|ous"
    r"|tion|ment|tic|oid|ional|atal|sound|scopy|graphy|gram|[ie]dly)s?"
    r"|signs?|syndrome"
)
NAME_PARTICLE = r"van|von|de[lnr]?|d[ai]|la|bin|al"
_INSIDE_NAME = rf"[ ,^]{{1,2}}(?:(?:[A-Z]\.?|{NAME_PARTICLE}) ){{0,2}}"
_TITLED = re.compile(r"\b(?i:dr|prof|mrs?|miss)\b\.? ?(?:[A-Z]\.? ){0,2}[^\W\d_a-z][\w'-]*")


def states_finding(text: str) -> bool:
    """Whether the text states or denies a finding. A guess at unknown words does not count."""
    reading = read_findings(text)
    return bool(reading.denied) or any(finding.name != "other" for finding in reading.findings)


def is_read_as_findings(text: str) -> bool:
    """Whether the finding reader or the labeler makes anything of it."""
    return read_findings(text).readable or states_finding(text)


def describes_film(text: str) -> bool:
    return bool(FILM_WORD.search(text)) or is_read_as_findings(text)


def is_known(word: str) -> bool:
    """Whether it is a word of reports, and so no sign of a name."""
    last = word.lower().rpartition("-")[-1]
    return last not in _GIVEN_NAMES and bool(
        FILM_WORD.match(word) or _NO_NAME.fullmatch(last) or last in _known_words()
    )


def may_be_name(word: str) -> bool:
    return word.lower() in _SURNAMES or not is_known(word)


def without_names(text: str) -> str:
    """Remove names: a title and its word, or an unknown word and a surname, both capitalised."""
    pieces, start = [], 0
    words = [word for word in WORD.finditer(text) if len(word[0]) > 1 and word[0][0].isupper()]
    for first, second in pairwise(words):
        gap = text[first.end() : second.start()]
        if not re.fullmatch(_INSIDE_NAME, gap):
            continue
        given, surname = first[0], second[0]
        if "," in gap or given.lower() in _SURNAMES:
            given, surname = surname, given
        if not is_known(given) and (may_be_name(surname) or not _is_medical(surname)):
            pieces.append(text[start : first.start()])
            start = second.end()
    return _TITLED.sub("", "".join([*pieces, text[start:]]))


def _is_medical(word: str) -> bool:
    """Stricter than `is_known`, since words of reports such as White and Small are surnames too."""
    return bool(_NO_NAME.fullmatch(word.lower())) or describes_film(word)


@cache
def _known_words() -> set[str]:
    files = [
        read_rule_file(DEFAULT_RULES / "grammar.yaml", GrammarFile),
        read_rule_file(DEFAULT_RULES / "cues.yaml", CueFile),
        read_rule_file(DEFAULT_RULES / "observations.yaml", ObservationFile),
        read_rule_file(DEFAULT_RULES / "evidence.yaml", EvidenceFile),
        read_rule_file(FINDING_RULES / "modifiers.yaml", ModifierFile),
    ]
    return words_in([*files, lexicon()])

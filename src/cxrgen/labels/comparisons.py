"""Whether a report speaks of an earlier film, or of change."""

from functools import cache

from cxrgen.labels.engine.phrases import PhraseIndex, sentence_words
from cxrgen.labels.engine.rule_files import Phrases, read_rule_file
from cxrgen.labels.findings.lexicon import FINDING_RULES
from cxrgen.settings_base import Settings


class ComparisonFile(Settings):
    comparing: Phrases
    others: Phrases
    unseen: Phrases


def is_comparison(sentence: str) -> bool:
    matches = _phrases().find(sentence_words(sentence))
    found = {meaning for match in matches for meaning in match.meanings}
    return "comparing" in found and "unseen" not in found


@cache
def _phrases() -> PhraseIndex[str]:
    return PhraseIndex(dict(read_rule_file(FINDING_RULES / "comparisons.yaml", ComparisonFile)))

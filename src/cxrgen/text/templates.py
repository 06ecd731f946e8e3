"""The template database of HRGR-Agent: common training sentences, with their variants grouped."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.text.settings import TemplateSettings
from cxrgen.text.template_file import TEMPLATES
from cxrgen.text.vocabulary import UNKNOWN, Vocabulary

# Words that a reporter adds or leaves out without changing the meaning. No negation is among them.
_FILLER = (  # noqa: SIM905
    ", ; a an the there is are was were be been appear appears remain remains and or of in for "
    "with within limits to seen noted identified present demonstrated visualized visible evidence "
    "otherwise grossly bilaterally both"
).split()


def mine_templates(
    texts: Iterable[str],
    vocabulary: Vocabulary,
    labels_of: Callable[[str], Hashable],
    settings: TemplateSettings,
) -> pd.DataFrame:
    """Variants have the same content words, in any order and number, and the same labels."""
    reports_with: defaultdict[str, set[int]] = defaultdict(set)
    content: dict[str, frozenset[str]] = {}
    for report, text in enumerate(texts):
        for words in vocabulary.encode(text):
            sentence = vocabulary.decode([words])
            # A model knows a sentence by its word ids, so they must survive being written out.
            if UNKNOWN not in words and vocabulary.encode(sentence) == [words]:
                reports_with[sentence].add(report)
                content[sentence] = _content_words(vocabulary.tokens[word] for word in words)

    groups: defaultdict[Hashable, list[str]] = defaultdict(list)
    for sentence in sorted(reports_with, key=lambda text: (-len(reports_with[text]), text)):
        groups[content[sentence], labels_of(sentence)].append(sentence)
    counted = [
        (len(set().union(*(reports_with[sentence] for sentence in variants))), variants)
        for variants in groups.values()
    ]
    counted.sort(key=lambda group: -group[0])
    rows = [
        (template, sentence, len(reports_with[sentence]), count)
        for template, (count, variants) in enumerate(counted)
        if count >= settings.min_reports
        for sentence in variants
    ]
    if not rows:
        raise CxrgenError(
            f"No sentence is in {settings.min_reports} training reports, so there are no "
            f"templates; the commonest is in {counted[0][0] if counted else 0}. "
            "Lower the cohort's templates.min_reports."
        )
    return pd.DataFrame(rows, columns=list(TEMPLATES.columns))


def _content_words(words: Iterable[str]) -> frozenset[str]:
    return frozenset(_singular(word) for word in words if word not in _FILLER)


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")

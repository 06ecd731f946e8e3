"""The training reports as the decoder learns them: typed sentences that it could have written.

A finding's sentence is kept only if several reports share it, and it names no side, measurement or
earlier film. Sentences about anything outside the 14 observations are left out.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import NEGATIVE, POSITIVE
from cxrgen.methods.grounded.writing.wording import (
    NOTHING_SEEN,
    STATEMENTS,
    normal_sentences,
    stands_alone,
    topics,
)
from cxrgen.models.plus.sentence_types import FINDINGS, SentenceType, TypedReport, TypedSentence
from cxrgen.text.sentences import join_words, split_words
from cxrgen.text.vocabulary import Vocabulary

# Nothing predicts a side or a measurement, and the masks stand for words that were removed.
_UNPREDICTED = re.compile(r"\b(left|right|bilateral\w*|bibas\w+|biapical|both)\b|\d|xxxx|__", re.I)
_ALSO_NORMAL = re.compile(r"\b(normal|clear|unremarkable|no|not|without)\b", re.I)
_SHARED_BY = 3
_WHOLE_CHEST = ("chest",)  # The topic of "No acute disease."
_NOTHING_SEEN = SentenceType(topics=_WHOLE_CHEST, denies=FINDINGS)
# With these, every plan can be worded, whatever the collection holds.
_STOCK_SENTENCES = {
    **{SentenceType(states=(name,)): text for name, text in STATEMENTS.items()},
    **{
        SentenceType(states=(name,), hedged=True): text.replace(" is ", " may be ")
        for name, text in STATEMENTS.items()
    },
    _NOTHING_SEEN: NOTHING_SEEN,
}


class SentenceTargets:
    """Keeps a sentence if it has one type, which at least `min_sentences` sentences share."""

    def __init__(self, corpus: Sequence[str], min_sentences: int) -> None:
        sentences = [sentence for report in corpus for sentence in _sentences(report)]
        # A finding's sentence that few reports share has details of one patient.
        shared = [sentence for sentence, count in Counter(sentences).items() if count >= _SHARED_BY]
        self._types = _normal_types(sentences) | self._finding_types(shared)
        self._seen = set(sentences)
        self._pools: dict[SentenceType, list[str]] = defaultdict(list)
        counts = Counter(map(self._types.get, sentences))
        for sentence in sentences:
            if (kind := self._types.get(sentence)) and counts[kind] >= min_sentences:
                self._pools[kind].append(sentence)
        self._types = {text: kind for text, kind in self._types.items() if kind in self._pools}
        for kind, text in _STOCK_SENTENCES.items():
            self._pools.setdefault(kind, [text])
        self.types = [SentenceType(), *self._pools]
        self.vocabulary = Vocabulary.fit(chain(*self._pools.values()), 1)
        self._numbers = {kind: number for number, kind in enumerate(self.types)}

    def of(self, reports: Sequence[str], hedged_share: float = 0.5) -> list[TypedReport]:
        """A share of the findings is hedged at random, so that both wordings are learnt."""
        split = list(map(_sentences, reports))
        self._types |= _normal_types(text for text in chain(*split) if text not in self._seen)
        rng = random.Random(0)
        return [self._report(sentences, hedged_share, rng) for sentences in split]

    def with_a_further_finding(self, reports: Sequence[str]) -> list[str]:
        """Each abnormal report gains one at random, or the rarest would be worded too seldom."""
        rng, statements, changed = random.Random(0), list(STATEMENTS.values()), []
        for sentences in map(_sentences, reports):
            if any(map(self._stated, sentences)):
                sentences.insert(rng.randint(0, len(sentences)), rng.choice(statements))
            changed.append(" ".join(sentences))
        return changed

    def _report(
        self, sentences: Sequence[str], hedged_share: float, rng: random.Random
    ) -> TypedReport:
        """Where a finding's sentence is not kept, another report's sentence stands in for it."""
        stated = [self._stated(sentence) for sentence in sentences]
        plan = set(chain(*stated))
        hedged = {name for name in sorted(plan) if rng.random() < hedged_share}
        remaining, covered, kept = set(plan), set[str](), []
        for sentence, findings in zip(sentences, stated, strict=True):
            kind = self._types.get(sentence)
            if kind and kind in self._pools and (remaining - hedged).issuperset(kind.states):
                if plan.isdisjoint(kind.denies) and covered.isdisjoint(kind.topics):
                    kept.append((kind, sentence))
                    covered.update(kind.topics)
            else:
                singles = (
                    SentenceType(states=(name,), hedged=name in hedged)
                    for name in findings
                    if name in remaining
                )
                kept += [(single, rng.choice(self._pools[single])) for single in singles]
            remaining.difference_update(findings)
        return [
            TypedSentence(self._numbers[kind], self.vocabulary.encode(sentence)[0])
            for kind, sentence in kept or [(_NOTHING_SEEN, NOTHING_SEEN)]
        ]

    def _finding_types(self, sentences: Iterable[str]) -> dict[str, SentenceType]:
        types = {}
        for sentence in filter(stands_alone, sentences):
            mentions = builtin_labeler().explain(sentence)
            only_findings = all(
                mention.observation in FINDINGS and mention.value == POSITIVE
                for mention in mentions
            )
            says_more = _UNPREDICTED.search(sentence) or _ALSO_NORMAL.search(sentence)
            if (stated := self._stated(sentence)) and only_findings and not says_more:
                types[sentence] = SentenceType(states=stated)
        return types

    def _stated(self, sentence: str) -> tuple[str, ...]:
        mentions = builtin_labeler().explain(sentence)
        stated = {mention.observation for mention in mentions if mention.value != NEGATIVE}
        return tuple(name for name in FINDINGS if name in stated)


def _normal_types(sentences: Iterable[str]) -> dict[str, SentenceType]:
    return {
        sentence: SentenceType(
            topics=tuple(sorted(topics(sentence))) or _WHOLE_CHEST, denies=tuple(denied)
        )
        for sentence, denied in normal_sentences(
            dict.fromkeys(sentences), builtin_labeler()
        ).items()
    }


def _sentences(report: str) -> list[str]:
    """The report's sentences, spelt as the decoder would write them."""
    written = (join_words([words]) for words in split_words(report))
    return [sentence for sentence in written if sentence]

"""Puts a report together around the findings that it must state."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cxrgen.methods.grounded.expectation import Floats, References, Texts
from cxrgen.methods.grounded.wording import NOTHING_SEEN, STATEMENTS, topics

Draft = tuple[str, ...]

_SHORTLIST = 20  # Outlines that are tried with the findings put in.
_COMMON = 40  # Normal sentences that an edit can bring in.


class Composer:
    """Starts from a training report's normal sentences, its *outline*, and edits that."""

    def __init__(self, wording: pd.DataFrame, bleu_weight: float, max_edits: int) -> None:
        self._bleu_weight, self._max_edits = bleu_weight, max_edits
        self._references = References(list(wording["report"]))
        outlines = [tuple(sentences) for sentences in wording["normal_sentences"]]
        self._denies = {
            sentence: frozenset(denied)
            for outline, own in zip(outlines, wording["denies"], strict=True)
            for sentence, denied in zip(outline, own, strict=True)
        }
        self._topics = {sentence: topics(sentence) for sentence in self._denies}
        counts = Counter(each for outline in outlines for each in outline if self._topics[each])
        self._common = [sentence for sentence, _ in counts.most_common(_COMMON)]
        self._outlines = list(dict.fromkeys(filter(None, outlines))) or [()]
        self._encoded = self._encode(self._outlines)

    def compose(self, findings: Sequence[str], probabilities: Floats) -> list[str]:
        """`probabilities` says how likely each training report is to be this study's."""
        ranked = np.argsort(-self._worth(self._encoded, probabilities), kind="stable")[:_SHORTLIST]
        draft = self._best(
            [self._stating(findings, self._outlines[i]) for i in ranked], probabilities
        )
        for _ in range(self._max_edits):
            edited = self._best([draft, *self._edits(draft, findings)], probabilities)
            if edited == draft:
                break
            draft = edited
        return list(draft) or [NOTHING_SEEN]

    def _stating(self, findings: Sequence[str], outline: Draft) -> Draft:
        """A finding takes the place of the first sentence that denies it, and the others go."""
        sentences = []
        for sentence in outline:
            denied = [STATEMENTS[each] for each in findings if each in self._denies[sentence]]
            sentences += denied or [sentence]
        return tuple(dict.fromkeys([*sentences, *(STATEMENTS[each] for each in findings)]))

    def _edits(self, draft: Draft, findings: Sequence[str]) -> Iterator[Draft]:
        """A common sentence replaces those on its topics, or is added if there are none."""
        for new in self._common:
            if new in draft or not self._denies[new].isdisjoint(findings):
                continue
            own = self._topics[new]
            swapped = [new if own & self._topics.get(old, frozenset()) else old for old in draft]
            yield tuple(dict.fromkeys([*swapped, new]))

    def _best(self, drafts: Sequence[Draft], probabilities: Floats) -> Draft:
        return drafts[int(self._worth(self._encode(drafts), probabilities).argmax())]

    def _worth(self, texts: Texts, probabilities: Floats) -> Floats:
        cider, bleu = self._references.expected(texts, probabilities)
        return cider + self._bleu_weight * bleu

    def _encode(self, drafts: Sequence[Draft]) -> Texts:
        return self._references.encode([" ".join(draft) for draft in drafts])

"""Puts a report together around the findings that it must state.

The training reports fall into groups that are worded alike, and a regression gives each group's
probability. Under these, any draft has an expected CIDEr and BLEU-4. The findings are put into the
best outlines, and the best result is then edited, each time by the normal sentence that gains most.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence, Set

import numpy as np

from cxrgen.labels.findings.lexicon import DEVICES, lexicon
from cxrgen.methods.grounded.writing.expectation import Floats, Texts
from cxrgen.methods.grounded.writing.phrasebook import Draft, Phrasebook
from cxrgen.methods.grounded.writing.wording import NOTHING_SEEN, NOTHING_TO_REPORT, topics

# Each finding's sentence, by its name. A finding with None is neither stated nor denied.
Said = Mapping[str, str | None]

_SHORTLIST = 20  # Outlines that are tried with the findings put in.
_COMMON = 40  # Normal sentences that an edit can bring in.

# The parts of a report in their order: each one's regions of the lexicon, and topics.
_PARTS = (
    ({DEVICES}, ()),
    ({"heart and mediastinum"}, ("heart", "mediastinum", "trachea")),
    ({"lungs", "pleura"}, ("lungs", "airspace", "nodules", "edema", "effusion", "pneumothorax")),
    ({"bones", "diaphragm and soft tissues"}, ("bones",)),
)


class Composer:
    """Starts from the normal sentences of training reports, an *outline*, and edits that."""

    def __init__(
        self,
        phrasebook: Phrasebook,
        bleu_weight: float,
        max_edits: int,
        visible: Set[str] | None = None,
    ) -> None:
        """It denies only the `visible` findings. None lets it deny what the references do."""
        if visible is not None:
            phrasebook = phrasebook.within(visible)
        self._if_empty = NOTHING_SEEN if visible is None else NOTHING_TO_REPORT
        self._bleu_weight, self._max_edits = bleu_weight, max_edits
        self._references, self._denies = phrasebook.references, phrasebook.denies
        self._topics = {sentence: topics(sentence) for sentence in self._denies}
        self._common = [sentence for sentence in self._denies if self._topics[sentence]][:_COMMON]
        self._outlines = list(phrasebook.outlines) or [()]
        self._encoded = self._encode([self._stating({}, outline) for outline in self._outlines])

    def compose(self, said: Said, probabilities: Floats) -> list[str]:
        """`probabilities` says how likely each group of references is to hold this study's."""
        ranked = np.argsort(-self._worth(self._encoded, probabilities), kind="stable")[:_SHORTLIST]
        draft = self._best([self._stating(said, self._outlines[i]) for i in ranked], probabilities)
        for _ in range(self._max_edits):
            edited = self._best([draft, *self._edits(draft, said)], probabilities)
            if edited == draft:
                break
            draft = edited
        return list(draft) or [self._if_empty]

    def origins(self, sentences: Sequence[str]) -> list[tuple[str, bool]]:
        """Each sentence, and whether it comes from the training reports, whole or cut down."""
        return [(sentence, sentence in self._denies) for sentence in sentences]

    def _stating(self, said: Said, outline: Draft) -> Draft:
        """A finding takes the place of the first sentence that denies it, and the others go."""
        sentences = []
        for sentence in outline:
            stating = [said[name] for name in said if name in self._denies[sentence]]
            sentences += stating or [sentence]
        return tuple(filter(None, dict.fromkeys([*sentences, *said.values()])))

    def _edits(self, draft: Draft, said: Said) -> Iterator[Draft]:
        """A common sentence replaces those on its topics, or is added if there are none."""
        for new in self._common:
            if new in draft or not self._denies[new].isdisjoint(said):
                continue
            about = self._topics[new]
            swapped = [new if about & self._topics.get(old, frozenset()) else old for old in draft]
            yield tuple(dict.fromkeys([*swapped, new]))

    def _best(self, drafts: Sequence[Draft], probabilities: Floats) -> Draft:
        return drafts[int(self._worth(self._encode(drafts), probabilities).argmax())]

    def _worth(self, texts: Texts, probabilities: Floats) -> Floats:
        cider, bleu = self._references.expected(texts, probabilities)
        return cider + self._bleu_weight * bleu

    def _encode(self, drafts: Sequence[Draft]) -> Texts:
        return self._references.encode([" ".join(draft) for draft in drafts])


class OrderedComposer(Composer):
    """Orders a report as devices, heart, lungs and bones. Findings come first in each part."""

    def _stating(self, said: Said, outline: Draft) -> Draft:
        kept = [sentence for sentence in outline if self._denies[sentence].isdisjoint(said)]
        placed = [(_part_of_finding(name), text) for name, text in said.items() if text]
        placed += [(_part_of_topics(self._topics[sentence]), sentence) for sentence in kept]
        return tuple(sentence for _, sentence in sorted(placed, key=lambda pair: pair[0]))

    def _edits(self, draft: Draft, said: Said) -> Iterator[Draft]:
        for edited in super()._edits(draft, said):
            yield self._stating(said, tuple(text for text in edited if text in self._denies))


def _part_of_finding(name: str) -> int:
    region = lexicon().findings[name].region
    return next(number for number, (regions, _) in enumerate(_PARTS) if region in regions)


def _part_of_topics(about: Collection[str]) -> int:
    """A sentence goes in the last part that it touches. A verdict on the whole goes at the end."""
    parts = [number for number, (_, held) in enumerate(_PARTS) if any(t in about for t in held)]
    # The vessels are named with the heart as often as with the lungs.
    return max(parts, default=2 if "vessels" in about else len(_PARTS))

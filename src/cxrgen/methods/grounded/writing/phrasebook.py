"""What a model keeps of the training reports: only the wording that several patients share."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from cxrgen.artifacts.parquet import Artifact
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.methods.grounded.writing.denials import narrowed
from cxrgen.methods.grounded.writing.expectation import Groups, References, Weigher
from cxrgen.methods.grounded.writing.statements import ruled_out
from cxrgen.methods.grounded.writing.wording import normal_sentences, without_repeats

Draft = tuple[str, ...]

_TEXTS, _NUMBERS = pa.list_(pa.string()), pa.list_(pa.float64())
_FILES = {
    # The commonest first. `denies` has observations and findings.
    "sentences": Artifact("grounded-sentences", {"sentence": pa.string(), "denies": _TEXTS}),
    "outlines": Artifact("grounded-outlines", {"sentences": _TEXTS}),
    # A row for each use of an n-gram, with its mean in each group of reports.
    "phrases": Artifact(
        "grounded-phrases",
        {
            "ngram": pa.string(),
            **dict.fromkeys(("use", "holding"), pa.int64()),
            **dict.fromkeys(("weights", "used"), _NUMBERS),
        },
    ),
    "groups": Artifact("grounded-groups", {"lengths": _NUMBERS}),
}


@dataclass(frozen=True)
class Phrasebook:
    denies: Mapping[str, frozenset[str]]  # Each normal sentence, the commonest first.
    outlines: Sequence[Draft]
    references: References

    @classmethod
    def of(cls, wording: pd.DataFrame, references: References) -> Self:
        """`wording` is from `mine_wording`."""
        outlines = list(map(tuple, wording["normal_sentences"]))
        denies = {
            sentence: frozenset(denied)
            for outline, denials in zip(outlines, wording["denies"], strict=True)
            for sentence, denied in zip(outline, denials, strict=True)
        }
        counts = Counter(sentence for outline in outlines for sentence in outline)
        return cls(
            {sentence: denies[sentence] for sentence, _ in counts.most_common()},
            list(filter(None, dict.fromkeys(outlines))),
            references,
        )

    def within(self, visible: Set[str]) -> Self:
        """Each sentence is cut down to what it says of the `visible` findings, or left out."""
        cut = {old: new for old in self.denies if (new := narrowed(old, visible))}
        normal = normal_sentences(dict.fromkeys(cut.values()), builtin_labeler())
        cut = {old: new for old, new in cut.items() if new in normal}
        outlines = (
            tuple(without_repeats(list(dict.fromkeys(cut[old] for old in outline if old in cut))))
            for outline in self.outlines
        )
        return replace(
            self,
            denies={sentence: ruled_out(sentence, denied) for sentence, denied in normal.items()},
            outlines=list(filter(None, dict.fromkeys(outlines))),
        )

    def save(self, folder: Path) -> None:
        uses, groups = self.references.uses, self.references.groups
        tables: dict[str, dict[str, Sequence[object]]] = {
            "sentences": {
                "sentence": list(self.denies),
                "denies": list(map(sorted, self.denies.values())),
            },
            "outlines": {"sentences": list(map(list, self.outlines))},
            "phrases": {
                "ngram": [ngram for ngram, _ in uses],
                "use": [use for _, use in uses],
                "holding": [self.references.weigher.holding[ngram] for ngram, _ in uses],
                "weights": list(groups.weights.toarray()),
                "used": list(groups.used.toarray()),
            },
            "groups": {"lengths": list(groups.lengths.toarray())},
        }
        for name, artifact in _FILES.items():
            artifact.write(pd.DataFrame(tables[name]), folder / f"{name}.parquet")

    @classmethod
    def load(cls, folder: Path, reports: int) -> Self:
        """`reports` is the number that it was made from."""
        sentences, outlines, phrases, groups = (
            artifact.read(folder / f"{name}.parquet") for name, artifact in _FILES.items()
        )
        weights, used = (
            sparse.csr_array(np.array(list(phrases[name])).reshape(-1, len(groups)))
            for name in ("weights", "used")
        )
        references = References(
            Weigher(reports, dict(zip(phrases["ngram"], phrases["holding"], strict=True))),
            list(zip(phrases["ngram"], phrases["use"], strict=True)),
            Groups(weights, used, sparse.csr_array(np.array(list(groups["lengths"])))),
        )
        denies = dict(zip(sentences["sentence"], map(frozenset, sentences["denies"]), strict=True))
        return cls(denies, list(map(tuple, outlines["sentences"])), references)

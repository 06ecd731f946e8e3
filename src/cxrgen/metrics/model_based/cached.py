"""Metrics that run a pretrained model, and so keep each study's values on disk."""

import logging
import re
import sys
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import ClassVar
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.errors import CxrgenError
from cxrgen.metrics.metric import MeanMetric, Reports
from cxrgen.metrics.resampling import Floats
from cxrgen.runtime.digests import digest
from cxrgen.text.markup import clean_text

logger = logging.getLogger(__name__)

Pair = tuple[str, str]  # A reference and a report.


class CachedMetric(MeanMetric):
    """Its model is loaded only for pairs that no earlier run has scored."""

    # What it adds to the request of the job that scores. The memory is enough on a CPU too.
    gigabytes: ClassVar[int] = 4
    hours: ClassVar[float] = 1
    # Pairs scored between two saves, which is the most that a killed job loses.
    batch_size: ClassVar[int] = 256
    # A text that does not match this pattern counts as empty, and is not shown to the model.
    word: ClassVar[str] = r"\w"
    empty_score: float = 0.0
    # Whether a pair's values depend on the other references, as with idf weights.
    reads_all_references: bool = False

    @abstractmethod
    def identity(self) -> object:
        """The model and settings behind a value, as JSON can hold them."""

    @abstractmethod
    def compute(self, pairs: Sequence[Pair], references: Sequence[str]) -> Floats:
        """[pairs, scores]. `references` are those of every study, whether among `pairs` or not."""

    def batches(self, missing: list[Pair], pairs: list[Pair]) -> list[list[Pair]]:
        starts = range(0, len(missing), self.batch_size)
        return [missing[start : start + self.batch_size] for start in starts]

    def statistics(self, references: Reports, reports: Reports) -> Mapping[str, Floats]:
        true, written = ([clean_text(t).strip() for t in s.texts] for s in (references, reports))
        pairs, names = list(zip(true, written, strict=True)), [score.name for score in self.scores]
        key = digest([names, self.identity(), sorted(true) if self.reads_all_references else None])
        folder = user_cache_path("cxrgen") / "scores" / f"{names[0]}-{key}"
        known = _read(folder) | {
            digest(pair): np.full(len(names), self.empty_score)
            for pair in pairs
            if not all(re.search(self.word, text) for text in pair)
        }
        missing = [pair for pair in dict.fromkeys(pairs) if digest(pair) not in known]
        for batch in self.batches(missing, pairs) if missing else ():
            keys, values = [digest(pair) for pair in batch], self._computed(batch, true)
            _write(folder, keys, values)
            known |= zip(keys, values, strict=True)
        return dict(zip(names, np.array([known[digest(pair)] for pair in pairs]).T, strict=True))

    def _computed(self, pairs: list[Pair], references: list[str]) -> Floats:
        name = self.scores[0].name
        logger.info("Scoring %d pairs of reports for %s.", len(pairs), name)
        try:
            with redirect_stdout(sys.stderr):  # What a library prints would spoil `--json`.
                values = self.compute(pairs, references)
        except CxrgenError:
            raise
        except Exception as error:  # The hub client and each library raise their own kinds.
            if "trust_remote_code" in str(error):
                raise CxrgenError(
                    f"The model behind {name} needs custom code from its own repository or "
                    "folder, which cxrgen does not run. Choose a model that transformers knows."
                ) from error
            raise CxrgenError(
                f"The model behind {name} could not be loaded or run. Its weights come from the "
                "Hugging Face hub on first use; docs/metrics.md says how to work without a "
                f"network. ({type(error).__name__}: {error})"
            ) from error
        if values.shape != (len(pairs), len(self.scores)):
            raise CxrgenError(f"{name} gave {len(values)} values for {len(pairs)} reports.")
        return values


def _read(folder: Path) -> dict[str, Floats]:
    """A damaged file is passed over, so its pairs are scored again."""
    known: dict[str, Floats] = {}
    for path in sorted(folder.glob("*.npz")):
        damaged = suppress(OSError, ValueError, KeyError, EOFError, BadZipFile)
        with damaged, path.open("rb") as file, np.load(file) as batch:
            known |= zip(map(str, batch["keys"]), batch["values"], strict=True)
    return known


def _write(folder: Path, keys: list[str], values: Floats) -> None:
    """A file for each batch, so that jobs need no lock. It holds digests, and no text."""
    try:
        with atomic_path(folder / f"{digest(keys)}.npz") as draft:
            np.savez(draft, allow_pickle=False, keys=np.array(keys), values=values)
    except (OSError, CxrgenError) as error:
        logger.warning("Scores cannot be cached in %s: %s. Set XDG_CACHE_HOME.", folder, error)

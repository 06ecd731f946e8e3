"""A split that the user gives: R2Gen's annotation.json, or a table of study_id and split."""

import json
import logging
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.artifacts.table_formats import read_table
from cxrgen.artifacts.text_files import read_json_documents
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import Limit
from cxrgen.sources.schemas import SPLIT_NAMES, SPLITS

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class GivenSplit:
    splits: dict[str, str]
    file: str  # The user's file, which messages name.
    undo: str  # The setting that asks for a random split instead.

    def studies_of(self, *splits: str) -> set[str]:
        return {study for study, split in self.splits.items() if split in splits}

    def check_ids(self, known: Collection[str], limit: Limit | None) -> list[str]:
        """Warn of ids outside `known`, or stop if they are too many. Returns the funnel's notes."""
        unknown = [study for study in self.splits if study not in known]
        if not unknown:
            return []
        example = min((study for study in known if study not in self.splits), default=min(known))
        fault = (
            f"{self.file}: {len(unknown)} of its {len(self.splits)} ids match no study, such as "
            f"{unknown[0][:40]!r}. The collection's look like {example!r}."
        )
        if limit and len(unknown) / len(self.splits) > limit.share:
            raise CxrgenError(
                f"{fault} Correct the ids (a spreadsheet drops leading zeros), or raise "
                f"{limit.setting} from {limit.share:g} to go on without them."
            )
        logger.warning("Warning: %s", fault)
        counts = Counter(self.splits[study] for study in unknown)
        lost = ", ".join(f"{count} of {split}" for split, count in counts.items())
        return [f"Warning: the given split is not whole, since ids match no study: {lost}."]


def read_given_split(path: Path | None, origin: Mapping[str, str]) -> GivenSplit | None:
    """`path` is the user's split file, or the SPLITS table of a manifest, which may be empty."""
    if path is None:
        return None
    if path == Path(origin["file"]):
        return GivenSplit(read_split_file(path), **origin)
    splits: dict[str, str] = dict(SPLITS.read(path).itertuples(index=False))
    return GivenSplit(splits, **origin) if splits else None


def read_split_file(path: Path) -> dict[str, str]:
    """The split of each study that the file names."""
    if path.suffix.lower() == ".json" and not _is_table(path):
        table = _read_annotation(path)
    else:
        table = read_table(path, ["study_id", "split"])
    splits: dict[str, str] = {}
    for study, name in zip(table["study_id"].str.strip(), table["split"], strict=True):
        split = SPLIT_NAMES.get(name.strip().lower())
        if split is None:
            raise CxrgenError(f"{path}: the split of {study} is '{name}'. Use train, val or test.")
        if splits.setdefault(study, split) != split:
            raise CxrgenError(f"{path} puts {study} in both {splits[study]} and {split}. Keep one.")
    return splits


def _is_table(path: Path) -> bool:
    """Whether a JSON file has a column `split`. R2Gen's layout has the splits as keys instead."""
    try:
        first = next(read_json_documents(path), None)
    except CxrgenError:
        return False
    rows = first[:1] if isinstance(first, list) else [first]
    return any(isinstance(row, dict) and "split" in map(str.lower, row) for row in rows)


def _read_annotation(path: Path) -> pd.DataFrame:
    """Only ids are read: reports and films still come from the source."""
    try:
        rows = [
            # IU's ids there are like CXR2384_IM-0942. MIMIC-CXR's entries have a study_id.
            (str(entry.get("study_id") or entry["id"].partition("_")[0]), split)
            for split, entries in json.loads(path.read_bytes()).items()
            for entry in entries
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CxrgenError(
            f"{path} is not in the layout of R2Gen's annotation.json: lists called train, val and "
            f"test, of entries with an id. ({type(error).__name__}: {error})"
        ) from error
    return pd.DataFrame(rows, columns=["study_id", "split"], dtype=str)

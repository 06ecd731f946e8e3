"""Bringing the files of an earlier release into today's layout, so that nothing is made again."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import product
from pathlib import Path

from cxrgen.cohorts.schemas import SELECTED
from cxrgen.methods.features import FEATURE_CODE, adopt_features
from cxrgen.models.backbone_names import network_code
from cxrgen.models.settings import BackboneSettings
from cxrgen.planning import paths
from cxrgen.planning.paths import backbone_key, fill, weights_key
from cxrgen.runtime.shards import IndexedArray, open_array
from cxrgen.runtime.store.entries import PROVENANCE_FILE, visible_files
from cxrgen.runtime.store.keep import is_keeping
from cxrgen.runtime.store.records import move_result, read_record
from cxrgen.runtime.store.released import computes_as_released


def adopt_arrays(cohort: str, cache: Path, backbones: Iterable[BackboneSettings]) -> None:
    """Move a cohort's whole arrays into the cache, and leave an index in place of each."""
    images = fill(paths.FILMS, cohort=cohort).parent
    if not any(images.rglob("*.npy")):
        return
    sizes = ["", *(f"{folder.name}/" for folder in images.glob("*px"))]
    for size in sizes:
        _adopt_films(fill(paths.SIZED_FILMS, cohort=cohort, size=size), cohort, cache)
    for size, views, backbone in product(sizes, ("", "frontal/"), backbones):
        _adopt_features(cohort, size, views, backbone)


def adopt_mlc(cohort: str, name: str, backbone: BackboneSettings) -> None:
    """The name of an MLC's folder said so if its features were in bf16."""
    earlier = name.replace(backbone_key(backbone), _bf16_key(backbone))
    for fold in ("", "folds/*/"):
        pattern = fill(paths.MLC, cohort=cohort, fold=fold, mlc=earlier, seed="*")
        for old in list(Path().glob(str(pattern))):
            new = old.parent.with_name(name) / old.name
            if not (new / PROVENANCE_FILE).exists():
                new.mkdir(parents=True, exist_ok=True)
                # The provenance goes last, so that the next run finishes what a kill cuts short.
                for file in sorted(
                    visible_files(old), key=lambda file: file.name == PROVENANCE_FILE
                ):
                    move_result(file, new / file.name)
                    with suppress(FileNotFoundError):  # move_result leaves a file without a record.
                        file.replace(new / file.name)
                with suppress(OSError):
                    os.removedirs(old)


def _adopt_films(new: Path, cohort: str, cache: Path) -> None:
    from cxrgen.images.packing import adopt_films

    old, selected = new.with_suffix(".npy"), fill(paths.COHORT, cohort=cohort) / "selected.parquet"
    if old.is_file() and selected.is_file():
        _replace(old, new, lambda: adopt_films(open_array(old)[:], SELECTED.read(selected), cache))


def _adopt_features(cohort: str, size: str, views: str, backbone: BackboneSettings) -> None:
    code = [FEATURE_CODE, *network_code(backbone.name)]
    if not (is_keeping() or computes_as_released([], code)):
        return  # The features would pass for those of code that may compute others.

    def path(key: str) -> Path:
        return fill(paths.FEATURES, cohort=cohort, size=size, views=views, backbone=key)

    films = fill(paths.SIZED_FILMS, cohort=cohort, size=size)
    weights = fill(paths.BACKBONE, weights=weights_key(backbone))
    keys = {backbone_key(backbone): "fp32", _bf16_key(backbone): "bf16"}
    precisions = {path(key).with_suffix(".npy"): precision for key, precision in keys.items()}
    old = max(filter(Path.is_file, precisions), key=_time, default=None)
    # Features that are older than their films or weights are stale.
    if old and all(file.is_file() and _time(file) <= _time(old) for file in (films, weights)):
        made_by = (backbone, weights, precisions[old])
        new = path(backbone_key(backbone))
        _replace(
            old, new, lambda: adopt_features(open_array(old)[:], IndexedArray.read(films), *made_by)
        )


def _replace(old: Path, new: Path, adopt: Callable[[], IndexedArray]) -> None:
    if new.exists() and read_record(str(new)):
        return
    try:
        index = adopt()
    except (ValueError, EOFError):  # The array is cut short, or is of other studies. It is remade.
        return
    index.write(new)
    os.utime(new, ns=(_time(old), _time(old)))
    move_result(old, new)
    old.unlink(missing_ok=True)


def _bf16_key(backbone: BackboneSettings) -> str:
    return backbone_key(backbone, cpu_precision="bf16")


def _time(file: Path) -> int:
    return file.stat().st_mtime_ns

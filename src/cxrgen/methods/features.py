"""A frozen backbone's features, computed once for each film. Only computing them loads torch."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Features, Films
from cxrgen.models.backbone_names import network_code, network_recipe
from cxrgen.models.settings import BackboneSettings
from cxrgen.runtime.code import key_code
from cxrgen.runtime.device import Precision, built_in_precision
from cxrgen.runtime.digests import digest
from cxrgen.runtime.shards import IndexedArray, Shard, array_digest, row_digest
from cxrgen.runtime.store.entries import stated_checksum
from cxrgen.training.packed import in_batches

if TYPE_CHECKING:
    from cxrgen.models.backbones import FrozenBackbone

FILMS_AT_ONCE = 8
# One pass keeps all these poolings, so that asking for another does not run the network again.
STAGES, GRIDS = 4, (1, 2, 4)
# This class alone decides what features are, so it is all the code that a shard's name holds.
FEATURE_CODE = "cxrgen.models.backbones:FrozenBackbone"


def compute_features(backbone: "FrozenBackbone", films: Films) -> Features:
    import torch

    blocks = torch.tensor(films).split(max(1, FILMS_AT_ONCE // films.shape[1]))
    return np.concatenate([backbone(block).cpu().numpy() for block in blocks])


class FeatureCache:
    """Keeps features by the film's pixels and the network's weights, whoever asks for them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._networks: dict[FrozenBackbone, _CachedNetwork] = {}

    @property
    def computed(self) -> int:
        """How many films the networks have read."""
        return sum(network.computed for network in self._networks.values())

    def __call__(self, backbone: "FrozenBackbone", films: Films) -> Features:
        network, flat = self._network(backbone), films.reshape(-1, *films.shape[2:])
        keys = list(map(row_digest, flat))
        features = network.read(network.shard_for(keys), keys, flat.__getitem__)
        return features.reshape(*films.shape[:2], *features.shape[1:])

    def index(
        self, backbone: "FrozenBackbone", weights: Path, films: IndexedArray, views: int
    ) -> IndexedArray:
        """Compute the features of a cohort's first `views` films, and give their index."""
        network, keys = self._network(backbone), films.pixel_digests[:, :views]
        # bf16 is only a permission to round, so an earlier release's fp32 is not computed again.
        precision: Precision = "fp32"
        if not (shard := network.adopted(keys.ravel().tolist(), precision)):
            shard, precision = network.shard_for(keys.ravel().tolist()), backbone.precision

        def block(studies: list[int]) -> Features:
            def pixels(places: list[int]) -> Films:
                return films[studies, :views].reshape(-1, *films.shape[2:])[places]

            return network.read(shard, keys[studies].ravel().tolist(), pixels)

        shape = (*keys.shape, *network.row_shape)
        batches = tqdm(list(in_batches(len(films))), desc="Features", unit="batch")
        whole = array_digest(map(block, batches), shape, "float32")
        made_by = _made_by(backbone.settings, weights, precision, network.device)
        return _index(films, shape, whole, shard, made_by)

    def _network(self, backbone: "FrozenBackbone") -> "_CachedNetwork":
        if backbone not in self._networks:
            self._networks[backbone] = _CachedNetwork(backbone, self._folder)
        return self._networks[backbone]


class LostFeatures:
    """Computes the features of an index that the cache no longer has, by their numbers."""

    def __init__(self, index: IndexedArray) -> None:
        import torch

        from cxrgen.training.weights import load_weights

        made_by = index.backbone or {}
        if not (weights := index.working_folder / made_by["weights"]).is_file():
            raise CxrgenError(
                f"{index.cache} lacks features that a cohort needs, and {weights}, which would "
                "compute them, is missing. Copy that cache from the run that made the cohort."
            )
        backbone = _build(BackboneSettings(**made_by["settings"]), made_by["precision"])
        load_weights(backbone.network, weights)
        device = torch.device(made_by["device"])
        # A job that has not been given a GPU must not take one.
        if torch.cuda.is_initialized() and (device.index or 0) < torch.cuda.device_count():
            backbone.to(device)
        self._network, self._films = _CachedNetwork(backbone, index.cache), index.source_films()

    def __call__(self, numbers: NDArray[np.int64]) -> Features:
        keys = self._films.pixel_digests.ravel()[numbers].tolist()
        shard = self._network.shard_for(keys)
        return self._network.read(shard, keys, lambda places: self._films.rows(numbers[places]))


def adopt_features(
    array: Features, films: IndexedArray, settings: BackboneSettings, weights: Path, precision: str
) -> IndexedArray:
    """Put an earlier release's array in the cache, and give its index."""
    if len(array) != len(films):
        raise ValueError("The features are of other films.")
    shard = _adopted_shard(films.cache, settings, stated_checksum(weights), precision)
    keys = films.pixel_digests[:, : array.shape[1]]
    for studies in in_batches(len(array)):
        rows = array[studies].reshape(-1, *array.shape[2:])
        shard.add(dict(zip(keys[studies].ravel(), rows, strict=True)))
    whole = array_digest(array, array.shape, "float32")
    return _index(films, array.shape, whole, shard, _made_by(settings, weights, precision, "cpu"))


class _CachedNetwork:
    def __init__(self, backbone: "FrozenBackbone", cache: Path) -> None:
        from cxrgen.training.weights import checksum_of, tensors_of

        settings, stages = backbone.settings, backbone.network.feature_info
        self._backbone, self._grid, self.computed = backbone, settings.grid, 0
        self.device = str(next(backbone.parameters()).device)
        self.row_shape = (sum(stages.channels()), settings.grid, settings.grid)
        self._stages = max(settings.stages, min(STAGES, len(stages.info)))
        weights, given = checksum_of(tensors_of(backbone)), backbone.network.pretrained_cfg
        key = [weights, given["mean"], given["std"], given["input_size"], self._stages]
        self._shards = {
            grid: _shard(cache, settings, backbone.precision, grid, key)
            for grid in (GRIDS if settings.grid in GRIDS else [settings.grid])
        }
        self._adopted = {
            precision: _adopted_shard(cache, settings, weights, precision)
            for precision in ("fp32", "bf16")
        }

    def adopted(self, keys: Sequence[str], precision: str) -> Shard | None:
        """The shard of an earlier release's features, if it has all these films."""
        return self._adopted[precision] if self._adopted[precision].holds(keys) else None

    def shard_for(self, keys: Sequence[str]) -> Shard:
        return self.adopted(keys, self._backbone.precision) or self._shards[self._grid]

    def read(
        self, shard: Shard, keys: Sequence[str], pixels: Callable[[list[int]], Films]
    ) -> Features:
        """[films, channels, grid, grid]. `pixels` gives the films at some places among `keys`."""
        features = np.empty((len(keys), *self.row_shape), np.float32)
        if lacking := shard.fill(keys, features):
            lacking_keys, computed = [keys[place] for place in lacking], dict[str, Features]()
            unseen = list(dict(zip(lacking_keys, pixels(lacking), strict=True)).items())
            for start in range(0, len(unseen), FILMS_AT_ONCE):
                computed |= self._compute(dict(unseen[start : start + FILMS_AT_ONCE]))
            features[lacking] = [computed[key][-self.row_shape[0] :] for key in lacking_keys]
        return features

    def _compute(self, films: dict[str, Films]) -> dict[str, Features]:
        # Always a full batch, so that rounding does not depend on which films were seen before.
        given = list(films.values())
        batch = np.stack([given[row % len(given)] for row in range(FILMS_AT_ONCE)])
        on_grids, pooled = self._with_all_stages.on_grids(batch, self._shards), {}
        for (grid, shard), features in zip(self._shards.items(), on_grids, strict=True):
            pooled[grid] = dict(zip(films, features, strict=False))
            shard.add(pooled[grid])
        self.computed += len(films)
        return pooled[self._grid]

    @cached_property
    def _with_all_stages(self) -> "FrozenBackbone":
        settings = self._backbone.settings.model_copy(update={"stages": self._stages})
        backbone = _build(settings, self._backbone.precision).to(self.device)
        backbone.load_state_dict(self._backbone.state_dict())
        return backbone


def _build(settings: BackboneSettings, precision: Precision) -> "FrozenBackbone":
    import torch

    from cxrgen.models.backbones import FrozenBackbone

    # A network is built with random weights, which must not disturb a training that is under way.
    with torch.random.fork_rng(devices=[]), built_in_precision(precision):
        return FrozenBackbone(settings)


def _shard(
    cache: Path, settings: BackboneSettings, precision: str, grid: int, key: object
) -> Shard:
    name = re.sub(r"[^\w.-]", "_", Path(settings.name).name)
    code = key_code(None, [FEATURE_CODE, *network_code(settings.name)])
    network = digest([settings.name, key, code.digest, network_recipe(settings.name)])
    return Shard(cache, f"{name}-{precision}-{network}-grid{grid}")


def _adopted_shard(
    cache: Path, settings: BackboneSettings, checksum: str | None, precision: str
) -> Shard:
    """An earlier release's array has only one pooling, so it cannot join the other rows."""
    return _shard(cache, settings, precision, settings.grid, ["adopted", checksum, settings.stages])


def _made_by(
    settings: BackboneSettings, weights: Path, precision: str, device: str
) -> dict[str, Any]:
    described = settings.model_dump(mode="json", exclude={"weights"})
    return {
        "settings": described,
        "weights": str(weights),
        "precision": precision,
        "device": device,
    }


def _index(
    films: IndexedArray, shape: Sequence[int], whole: str, shard: Shard, made_by: dict[str, Any]
) -> IndexedArray:
    table = films.films[np.arange(len(films.films)) % films.shape[1] < shape[1]]
    return replace(
        films,
        films=table,
        shape=shape,
        dtype="float32",
        digest=whole,
        shard=shard.name,
        backbone=made_by,
    )

"""A frozen backbone's features, computed once for each film. Only computing them loads torch."""

import hashlib
import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cxrgen.artifacts.arrays import read_cached, write_cached
from cxrgen.methods.interface import Features, Films
from cxrgen.runtime.code import code_digest
from cxrgen.runtime.digests import digest

if TYPE_CHECKING:
    from cxrgen.models.backbones import FrozenBackbone

FILMS_AT_ONCE = 8
# One pass keeps all these poolings, so that asking for another does not run the network again.
STAGES, GRIDS = 4, (1, 2, 3, 4)


def compute_features(backbone: "FrozenBackbone", films: Films) -> Features:
    import torch

    blocks = torch.tensor(films).split(max(1, FILMS_AT_ONCE // films.shape[1]))
    return np.concatenate([backbone(block).cpu().numpy() for block in blocks])


class FeatureCache:
    """By the film's pixels and the network's weights, whichever cohort or model asks."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "features"
        self._networks: dict[FrozenBackbone, _Network] = {}
        self.computed = 0

    def __call__(self, backbone: "FrozenBackbone", films: Films) -> Features:
        network, flat = self.network(backbone), films.reshape(-1, *films.shape[2:])
        files = [network.file(film) for film in flat]
        found = {file: network.read(file) for file in files}
        unseen = list(
            {
                file: film for file, film in zip(files, flat, strict=True) if found[file] is None
            }.items()
        )
        for start in range(0, len(unseen), FILMS_AT_ONCE):
            found |= network.compute(unseen[start : start + FILMS_AT_ONCE])
        self.computed += len(unseen)
        features = np.array([found[file] for file in files], dtype=np.float32)
        return features.reshape(*films.shape[:2], *features.shape[1:])

    def network(self, backbone: "FrozenBackbone") -> "_Network":
        if backbone not in self._networks:
            self._networks[backbone] = _Network(backbone, self._folder)
        return self._networks[backbone]


class _Network:
    def __init__(self, backbone: "FrozenBackbone", cache: Path) -> None:
        from cxrgen.training.weights import checksum_of

        settings, stages = backbone.settings, backbone.network.feature_info
        self._backbone = backbone
        self._whole: FrozenBackbone | None = None  # With all the stages that are kept.
        self._channels, self._grid = sum(stages.channels()), settings.grid
        self._stages = max(settings.stages, min(STAGES, len(stages.info)))
        self._grids = GRIDS if settings.grid in GRIDS else (settings.grid,)
        weights = checksum_of(
            {name: own.cpu().contiguous() for name, own in backbone.state_dict().items()}
        )
        code = code_digest(Path(inspect.getfile(type(backbone))))
        given = backbone.network.pretrained_cfg
        reads = [given["mean"], given["std"], given["input_size"], backbone.precision]
        key = [settings.name, weights, reads, self._stages, self._grids, code]
        self.folder = cache / digest(key)

    def file(self, film: NDArray[np.uint8]) -> Path:
        key = hashlib.sha256(film.tobytes()).hexdigest()[:32]
        return self.folder / key[:2] / f"{key}.npz"

    def read(self, file: Path) -> NDArray[Any] | None:
        cached = read_cached(file, str(self._grid))
        return cached[0][-self._channels :] if cached else None

    def compute(self, films: Sequence[tuple[Path, NDArray[np.uint8]]]) -> dict[Path, NDArray[Any]]:
        import torch

        from cxrgen.models.backbones import FrozenBackbone, pool_stages

        if self._whole is None:
            settings = self._backbone.settings.model_copy(update={"stages": self._stages})
            self._whole = FrozenBackbone(settings).to(next(self._backbone.parameters()).device)
            self._whole.load_state_dict(self._backbone.state_dict())
        # Always a full batch, so that rounding does not depend on which films were seen before.
        batch = np.stack([films[row % len(films)][1] for row in range(FILMS_AT_ONCE)])
        stages = self._whole.stages(torch.from_numpy(batch))
        pooled = {str(grid): pool_stages(stages, grid).cpu().numpy() for grid in self._grids}
        computed = {}
        for row, (file, _) in enumerate(films):
            write_cached({grid: features[row] for grid, features in pooled.items()}, file)
            computed[file] = pooled[str(self._grid)][row, -self._channels :]
        return computed

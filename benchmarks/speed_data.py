"""The work without a network that speed.py times: the CIDEr reward, and packing films.

The reward weighs a reference once for both decodes. Given the same document frequencies, it differs
from pycocoevalcap's by under 1e-15.

The JPEGs are real films, enlarged, with noise of 0, 2 or 4 grey levels, at quality 95. Packing
decodes them at a fraction of their size, and differs from a full decode by 0.9 grey levels on
average. The gain shrinks as the file grows, since its entropy coding is read whole at any scale.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from cxrgen.images.packing import PixelCache, pack_films
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.runtime.shards import open_array
from cxrgen.text.cider import Cider
from cxrgen.text.tokens import r2gen_tokens

FILM_SIZE, PACKED_SIZE = (2500, 3000), 224
QUALITY = 95  # As MIMIC-CXR-JPG was saved.
Ways = dict[str, Callable[[Sequence], object]]


def cider_reward(corpus: Sequence[str]) -> Iterator[Ways]:
    """Of a sampled and a greedy report against their reference, from the three texts."""
    from pycocoevalcap.cider.cider_scorer import CiderScorer  # A bare GPU node may lack it.

    class FixedCorpus(list):
        """pycocoevalcap takes the number of documents from its list of references."""

        def __len__(self) -> int:
            return len(corpus)

    def spaced(text: str) -> str:
        return " ".join(r2gen_tokens(text))

    fitted = CiderScorer()
    for text in corpus:
        fitted += (None, [spaced(text)])
    fitted.compute_doc_freq()
    cider = Cider([r2gen_tokens(text) for text in corpus])

    def theirs(studies: Sequence[Sequence[str]]) -> list[float]:
        scorer = CiderScorer()
        for texts in studies:
            reference, *candidates = map(spaced, texts)
            for generated in candidates:
                scorer += (generated, [reference])
        scorer.document_frequency = fitted.document_frequency
        scorer.crefs = FixedCorpus(scorer.crefs)
        return scorer.compute_cider()

    def ours(studies: Sequence[Sequence[str]]) -> list[float]:
        scores = []
        for texts in studies:
            reference, *candidates = map(r2gen_tokens, texts)
            scores += cider.score_each(candidates, reference)
        return scores

    yield {"cxrgen": ours, "pycocoevalcap": theirs}


def large_films(originals: Sequence[Image.Image], grain: float, folder: Path) -> list[Path]:
    """Enlarged, with so many grey levels of noise for the detail that the originals lack."""
    noise, paths = np.random.default_rng(0), []
    for number, film in enumerate(originals):
        pixels = np.asarray(film.convert("L").resize(FILM_SIZE, Image.Resampling.BICUBIC))
        grainy = (pixels + noise.normal(0, grain, pixels.shape)).clip(0, 255).astype(np.uint8)
        paths.append(folder / f"{number}.jpg")
        Image.fromarray(grainy).save(paths[-1], quality=QUALITY)
    return paths


def packing() -> Iterator[Ways]:
    def plain(paths: Sequence[Path]) -> np.ndarray:
        size, bilinear = (PACKED_SIZE, PACKED_SIZE), Image.Resampling.BILINEAR
        return np.stack([Image.open(path).convert("L").resize(size, bilinear) for path in paths])

    def ours(paths: Sequence[Path]) -> np.ndarray:
        selected = pd.DataFrame({FRONTAL: paths[::2], LATERAL: paths[1::2]}).astype(str)
        empty = PixelCache(Path(tempfile.mkdtemp(dir=packed.parent)))
        pack_films(selected.reset_index(names="image_row"), PACKED_SIZE, empty, packed)
        return open_array(packed)[:].reshape(-1, PACKED_SIZE, PACKED_SIZE)

    with tempfile.TemporaryDirectory() as folder:
        packed = Path(folder) / "films.index"
        yield {"cxrgen": ours, "full decode": plain}

"""Whether a reward prefers the better of a study's reports. It is never trained on."""

from collections.abc import Callable
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.observations import binarize
from cxrgen.training.packed import in_batches

SAMPLES, MAX_STUDIES = 6, 192
# For rows of the split, which repeat: a sampled report for each, and its reward.
Draw = Callable[[list[int]], tuple[list[str], Tensor]]


def reward_correlation(draw: Draw, observations: Tensor) -> float:
    """Pearson's r of reward with clinical F1 among one study's samples, averaged over studies.

    A study whose samples all have the same F1 cannot show it. With no other study, it is NaN.
    """
    correlations: list[float] = []
    # Every epoch makes the same draws, and training's random state is left as it was.
    with torch.random.fork_rng([observations.device] if observations.is_cuda else []):
        torch.manual_seed(0)
        for studies in in_batches(min(len(observations), MAX_STUDIES)):
            rows = [row for row in studies for _ in range(SAMPLES)]
            texts, rewards = draw(rows)
            true, stated = observations[rows].bool().cpu().numpy(), stated_observations(texts)
            f1 = 2 * (true & stated).sum(axis=1) / (true.sum(axis=1) + stated.sum(axis=1)).clip(1)
            pairs = zip(
                rewards.view(-1, SAMPLES).double().cpu().numpy(),
                f1.reshape(-1, SAMPLES),
                strict=True,
            )
            correlations += [
                float(np.corrcoef(reward, right)[0, 1]) if np.ptp(reward) else 0.0
                for reward, right in pairs
                if np.ptp(right)
            ]
    return fmean(correlations) if correlations else float("nan")


def stated_observations(texts: list[str]) -> np.ndarray:
    """What the built-in labeler finds in each report, [reports, 14]. Uncertain counts too."""
    return binarize(builtin_labeler().label_all(texts))

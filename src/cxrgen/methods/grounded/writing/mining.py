"""Makes the phrasebook, and sorts the training reports into groups that are worded alike."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.extmath import randomized_svd

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.writing.expectation import Integers, References
from cxrgen.methods.grounded.writing.phrasebook import Phrasebook
from cxrgen.methods.grounded.writing.statements import ruled_out, statements
from cxrgen.methods.grounded.writing.wording import STATEMENTS, mine_wording
from cxrgen.text.tokens import r2gen_tokens

_LATENT_SIZE = 64
_DETAILS = "possible left right bilateral small mild moderate large severe"


def mine_phrasebook(
    reports: Sequence[str], settings: GroundedSettings
) -> tuple[Phrasebook, Integers]:
    """Also each report's group."""
    least = settings.min_reports
    wording = mine_wording(reports, least)
    # Only words that a draft can hold, and so no name, however many reports it signs.
    writable = [
        *{sentence for own in wording["normal_sentences"] for sentence in own},
        *(
            " ".join(filter(None, (own.noun, own.plural, own.sentence, own.hedge)))
            for own in statements().values()
        ),
        *STATEMENTS.values(),
        _DETAILS,
    ]
    each = References.of(reports, frozenset(r2gen_tokens(" ".join(writable))), least)
    group_of = _group(each, settings.wording_groups, least)
    shares = 1 / np.bincount(group_of)[group_of]
    merged = each.merged(sparse.csr_array((shares, (np.arange(len(reports)), group_of))))
    phrasebook = Phrasebook.of(wording, merged, least)
    denies = {
        sentence: own.union(ruled_out(sentence, [name for name in OBSERVATIONS if name in own]))
        for sentence, own in phrasebook.denies.items()
    }
    return replace(phrasebook, denies=denies), group_of


def _group(references: References, groups: int, least: int) -> Integers:
    """By k-means on CIDEr's weights. A group has `least` reports, and so shows no single one."""
    texts = references.groups.weights.T
    reports = texts.shape[0]
    if not texts.count_nonzero() or reports < 2 * least:
        return np.zeros(reports, dtype=np.int64)
    vectors, strengths, _ = randomized_svd(texts, min(_LATENT_SIZE, *texts.shape), random_state=0)
    latent = vectors * strengths
    with warnings.catch_warnings():  # It warns where there are fewer different reports than groups.
        warnings.simplefilter("ignore", ConvergenceWarning)
        found = KMeans(min(groups, reports // least), random_state=0).fit(latent)
    large = np.flatnonzero(np.bincount(found.labels_) >= least)
    nearest = large[pairwise_distances_argmin(latent, found.cluster_centers_[large])]
    group_of = np.where(np.isin(found.labels_, large), found.labels_, nearest)
    return np.unique(group_of, return_inverse=True)[1].astype(np.int64)

"""Makes the phrasebook, and sorts the training reports into groups that are worded alike."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.extmath import randomized_svd

from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.writing.expectation import Groups, Integers, References
from cxrgen.methods.grounded.writing.phrasebook import Draft, Phrasebook
from cxrgen.methods.grounded.writing.statements import ruled_out, statements
from cxrgen.methods.grounded.writing.wording import STATEMENTS, mine_wording, shared
from cxrgen.text.cider import NGram, ngrams_by_order
from cxrgen.text.tokens import r2gen_tokens

_LATENT_SIZE = 64
_DETAILS = "possible left right bilateral small mild moderate large severe"


def mine_phrasebook(
    reports: Sequence[str], settings: GroundedSettings, patients: Sequence[str] = ()
) -> tuple[Phrasebook, Integers]:
    """The phrasebook, and each report's group. By default, each report is another patient's.

    All that is kept is shared by `min_reports` patients, since one patient's reports are often
    copied from each other.
    """
    least = settings.min_reports
    patient_of = np.unique(patients or range(len(reports)), return_inverse=True)[1]
    wording = mine_wording(reports, least, patient_of)
    outlines = list(map(tuple, wording["normal_sentences"]))
    phrases = shared(_writable_phrases(reports, outlines), least, patient_of)
    references = References.of(reports, phrases)
    group_of = _group(references, settings.wording_groups, least, patient_of)
    phrasebook = Phrasebook.of(wording, _group_means(references, group_of, least, patient_of))
    common = shared(([outline] for outline in outlines), least, patient_of)
    return Phrasebook(
        {sentence: ruled_out(sentence, denied) for sentence, denied in phrasebook.denies.items()},
        [outline for outline in phrasebook.outlines if outline in common],
        phrasebook.references,
    ), group_of


def _writable_phrases(reports: Sequence[str], outlines: Sequence[Draft]) -> Iterator[list[NGram]]:
    """Each report's n-grams whose words a draft can hold. That leaves out people's names."""
    texts = [
        *{sentence for outline in outlines for sentence in outline},
        *(
            " ".join(filter(None, (said.noun, said.plural, said.sentence, said.hedge)))
            for said in statements().values()
        ),
        *STATEMENTS.values(),
        _DETAILS,
    ]
    words = frozenset(r2gen_tokens(" ".join(texts)))
    for report in reports:
        ngrams = chain.from_iterable(ngrams_by_order(r2gen_tokens(report)))
        yield [ngram for ngram in ngrams if words.issuperset(ngram.split())]


def _group(references: References, groups: int, least: int, patient_of: Integers) -> Integers:
    """Cluster by k-means on CIDEr's weights. Each group has `least` patients, to hide them."""
    texts = references.groups.weights.T
    patients = patient_of.max() + 1
    if not texts.count_nonzero() or patients < 2 * least:
        return np.zeros_like(patient_of)
    vectors, strengths, _ = randomized_svd(texts, min(_LATENT_SIZE, *texts.shape), random_state=0)
    latent = vectors * strengths
    with warnings.catch_warnings():  # It warns where there are fewer different reports than groups.
        warnings.simplefilter("ignore", ConvergenceWarning)
        found = KMeans(min(groups, patients // least), random_state=0).fit(latent)
    # There are at most `patients // least` groups, so at least one has `least` patients.
    large = np.array(sorted(shared(found.labels_[:, None], least, patient_of)))
    nearest = large[pairwise_distances_argmin(latent, found.cluster_centers_[large])]
    group_of = np.where(np.isin(found.labels_, large), found.labels_, nearest)
    return np.unique(group_of, return_inverse=True)[1].astype(np.int64)


def _group_means(
    references: References, group_of: Integers, least: int, patient_of: Integers
) -> References:
    """A phrase counts in a group only if `least` of its patients use it.

    Otherwise the phrases of one report would stand out by their weights, and could be joined up.
    """
    shares = _membership(group_of).multiply(1 / np.bincount(group_of)).tocsr()
    weights, used, lengths = references.merged(shares).groups
    members, member_of = np.unique(np.c_[group_of, patient_of], axis=0, return_inverse=True)
    users = (references.groups.used @ _membership(member_of)).sign() @ _membership(members[:, 0])
    kept = users >= least
    means = Groups(weights.multiply(kept).tocsr(), used.multiply(kept).tocsr(), lengths)
    return References(references.weigher, references.uses, means)


def _membership(set_of: Integers) -> sparse.csr_array:
    """A one where an item belongs to a set, [items, sets]."""
    return sparse.csr_array((np.ones(len(set_of)), (np.arange(len(set_of)), set_of)))

"""A seeded sample of studies."""

import hashlib

import pandas as pd

from cxrgen.labels.observations import NO_FINDING


def draw_sample(
    studies: pd.DataFrame, size: int, normal_share: float | None, seed: int
) -> pd.DataFrame:
    """In the order given. Where normal or other studies run short, the other kind fills up.

    A study's place in the queue depends on its id alone, so taking one away lets in just the next.
    """
    if len(studies) <= size:
        return studies
    queue = studies.sort_values(
        "study_id",
        key=lambda ids: ids.map(lambda id_: hashlib.sha256(f"{seed} {id_}".encode()).hexdigest()),
    )
    normal, other = queue.index[queue[NO_FINDING]], queue.index[~queue[NO_FINDING]]
    wanted = size * len(normal) // len(queue) if normal_share is None else size * normal_share
    count = min(max(round(wanted), size - len(other)), len(normal))
    return studies[studies.index.isin(normal[:count].append(other[: size - count]))]

"""A plug-in with a whole method. docs/plugins.md says how to run it."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveInt

from cxrgen.methods.interface import (
    Description,
    Inputs,
    Method,
    Model,
    Needs,
    Prediction,
    Studies,
)
from cxrgen.training.packed import PackedStudies

PARTS = {"method": {"clusters": {"class": "Clusters"}}}


class ClusterSettings(BaseModel):
    clusters: PositiveInt = 8
    image_size: int  # The cohort's, unless the system sets it.


class ClusterModel(Model):
    image_size: int
    reads_indication = False

    def __init__(self, centres: NDArray[np.float64], reports: list[str], image_size: int) -> None:
        self.centres, self.reports, self.image_size = centres, reports, image_size

    def generate(self, studies: Studies) -> Iterator[Prediction]:
        for batch in studies.films(self.image_size):
            for films in batch:
                distances = np.linalg.norm(self.centres - films.ravel(), axis=1)
                yield Prediction(self.reports[distances.argmin()])

    def save(self, folder: Path) -> Description:
        np.save(folder / "centres.npy", self.centres)
        return {"reports": self.reports, "image_size": self.image_size}


class Clusters(Method[ClusterSettings]):
    """The commonest report among the training studies whose films look alike."""

    Settings = ClusterSettings

    def needs(self, settings: ClusterSettings) -> Needs:
        return Needs(image_size=settings.image_size)

    def fit(
        self, settings: ClusterSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        from sklearn.cluster import KMeans  # Here, since planning runs this file too.

        (films,) = train.images(list(range(len(train))))
        kmeans = KMeans(settings.clusters, random_state=inputs.seed)
        groups = train.table["findings"].groupby(kmeans.fit_predict(films.reshape(len(films), -1)))
        reports = [Counter(texts).most_common(1)[0][0] for _, texts in groups]
        return ClusterModel(kmeans.cluster_centers_, reports, settings.image_size)

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        return ClusterModel(np.load(folder / "centres.npy"), **description)

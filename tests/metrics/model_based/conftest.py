import numpy as np
import pytest

from cxrgen.metrics.metric import Reports


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("cxrgen.metrics.model_based.cached.user_cache_path", tmp_path.joinpath)
    monkeypatch.setenv("PATH", "")  # Without Java, which is slow to start.
    return tmp_path / "cxrgen"


@pytest.fixture
def values():
    """Each study's values, by score."""

    def of(metric, references, reports):
        labels = np.zeros((len(reports), 14), bool), np.ones(14, bool)
        return metric.statistics(*(Reports(s, s, *labels, []) for s in (references, reports)))

    return of

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder named by CXRGEN_TEST_DATA. Its licence keeps it out of the repository."""
    folder = os.environ.get("CXRGEN_TEST_DATA")
    if not folder:
        pytest.skip("CXRGEN_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def seeded_torch():
    import torch

    torch.manual_seed(0)

import builders
import numpy as np
import pytest
import torch
from stages import Stages

from cxrgen.systems.device import choose_device
from cxrgen.systems.folder import load_system, save_system

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")


def test_auto_takes_the_gpu():
    assert choose_device("auto").type == "cuda"


@pytest.mark.parametrize("backbone", [builders.SMALL, builders.FROZEN], ids=["trained", "frozen"])
def test_system_trained_on_a_gpu_predicts_alike_on_a_cpu(tmp_path, backbone):
    branch = {"backbone": backbone}
    stages = Stages(tmp_path, builders.tiny_settings(mlc=branch, generator=branch), device="cuda")
    histories = stages.train_all()
    for history in histories.values():
        assert np.isfinite(history.query("metric == 'train_loss'")["value"].item())
    assert all(weight.is_cuda for weight in stages.system.generator.parameters())
    save_system(stages.system, histories["arl"], tmp_path / "model")
    reports, concepts = load_system(tmp_path / "model").predict(stages.films)
    _, on_gpu = stages.system.cuda().predict(stages.films.cuda())
    assert len(reports) == len(stages.films)
    torch.testing.assert_close(concepts, on_gpu.cpu(), atol=1e-2, rtol=0)

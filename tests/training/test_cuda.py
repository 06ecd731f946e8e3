import warnings

import builders
import numpy as np
import pytest
import torch
from builders import load_system, save_system
from stages import Stages

from cxrgen.models.backbones import TrainedStem
from cxrgen.models.interfaces import Encoding
from cxrgen.models.parts import PARTS
from cxrgen.models.settings import BackboneSettings
from cxrgen.models.word_loop import GPU_STEPS_PER_CHECK
from cxrgen.runtime.device import choose_device
from cxrgen.text.vocabulary import EOS
from cxrgen.training.policy_gradient import eval_with_gradients
from cxrgen.training.studies import StudyTensors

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
    reports, concepts = builders.predict(load_system(tmp_path / "model"), stages.films)
    _, on_gpu = stages.system.cuda().read(stages.films.cuda())
    assert len(builders.reports(stages.system, stages.films)) == len(reports)
    assert len(reports) == len(stages.films)
    torch.testing.assert_close(concepts, on_gpu.cpu(), atol=1e-2, rtol=0)


@pytest.fixture
def exact(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)


def stem_of(name):
    torch.manual_seed(0)
    return TrainedStem(BackboneSettings(name=name, pretrained=False)).cuda()


def test_backbone_runs_in_bf16_and_channels_last_and_hands_on_fp32():
    if not torch.cuda.is_bf16_supported(including_emulation=False):
        pytest.skip("This GPU has no bf16")
    stem, seen = stem_of("resnet18"), []
    stem.network.layer2.register_forward_hook(lambda _module, _inputs, maps: seen.append(maps))
    assert stem.maps(builders.films(2, 64).cuda()).dtype == torch.float32
    assert seen[0].dtype == torch.bfloat16
    assert seen[0].is_contiguous(memory_format=torch.channels_last)


def waits_for_the_gpu(work):
    torch.cuda.set_sync_debug_mode("warn")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            work()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    return sum("synchronizing" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("name", PARTS["decoder"])
def test_host_does_not_wait_at_each_token(name):
    def waits(words):
        torch.manual_seed(0)
        blueprint = builders.blueprint(templates=[[[3, 4]]], max_sentences=1, max_words=words)
        decoder = PARTS["decoder"][name].load()(blueprint).cuda()
        decoder.words.to_logits.bias.data[EOS] = -1e4
        encoding = Encoding(*(part.cuda() for part in vars(builders.encoding(16)).values()))
        works = (
            lambda: sum(decoder.losses(encoding, [[[3] * words]] * 16).values()).backward(),
            lambda: decoder.decode(encoding, sample=False),
            lambda: decoder.decode(encoding, sample=True),
        )
        return np.array([waits_for_the_gpu(work) for work in works])

    short, long = waits(GPU_STEPS_PER_CHECK), waits(5 * GPU_STEPS_PER_CHECK)
    assert (long - short).tolist() == [0, 4, 4]


def test_prefetched_images_are_those_of_their_rows(tmp_path):
    stages = Stages(tmp_path, builders.tiny_settings())
    on_cpu, on_gpu = (
        StudyTensors(stages.packed("train"), torch.device(device)) for device in ("cpu", "cuda")
    )
    on_gpu.prefetch([4, 1])
    for rows in ([0, 2], [4, 1]):
        assert on_gpu.images(rows).cpu().equal(on_cpu.images(rows))


@pytest.mark.parametrize("kind", [torch.nn.LSTM, torch.nn.GRU])
def test_recurrent_layer_of_a_policy_gets_its_gradient(kind):
    layer = kind(4, 4, num_layers=2, dropout=0.5).cuda()
    eval_with_gradients(layer)
    layer(torch.randn(3, 2, 4, device="cuda"))[0].sum().backward()
    assert layer.weight_ih_l0.grad.any()

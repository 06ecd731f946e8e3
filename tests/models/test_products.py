"""Shared products give what PyTorch's own layers give, exactly in fp32 and closely in bf16."""

import builders
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.models import products
from cxrgen.models.backbones import adapter
from cxrgen.models.hou.discriminators import ReportReader
from cxrgen.models.parts import PARTS
from cxrgen.models.products import Linear, shared_products
from cxrgen.runtime.device import built_in_precision

pytestmark = pytest.mark.usefixtures("seeded_torch")

REPORTS = [[[4]], [[3, 4], [5, 2, 7], [6]], [[7, 3, 5], [6, 5]], [[3, 3]]]
# Each precision with the relative error that it may make.
PRECISIONS = pytest.mark.parametrize(("precision", "error"), [("fp32", 1e-5), ("bf16", 0.03)])
DECODERS = [name for name in PARTS["decoder"] if name != "gpt2"]


@pytest.fixture(autouse=True, scope="module")
def share_every_weight():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(products, "LEAST_SHARED", 1)
        yield


def assert_agrees(module, loss, precision, error):
    """Compare the loss and all gradients, and return how far apart the gradients are."""

    def measured(value):
        module.zero_grad()
        value.backward()
        used = [weight.grad.flatten() for weight in module.parameters() if weight.grad is not None]
        return value.item(), torch.cat(used)

    wanted, wanted_gradient = measured(loss())
    with built_in_precision(precision), shared_products():
        shared = loss()
    found, gradient = measured(shared)
    assert found == pytest.approx(wanted, rel=error)
    assert gradient.dtype == torch.float32
    distance = (gradient - wanted_gradient).norm() / wanted_gradient.norm()
    assert distance < error
    return distance


@PRECISIONS
@pytest.mark.parametrize("name", DECODERS)
def test_decoder_has_the_same_loss_and_gradient(name, precision, error):
    shape = {"layers": 1, "heads": 2, "feed_forward": 8}
    blueprint = builders.blueprint(templates=[[[3, 4]]], size=8, transformer=shape)
    decoder, encoding = PARTS["decoder"][name].load()(blueprint).eval(), builders.encoding(4, 8)
    distance = assert_agrees(
        decoder, lambda: sum(decoder.losses(encoding, REPORTS).values()), precision, error
    )
    assert (distance > 1e-5) == (precision == "bf16")


@PRECISIONS
def test_discriminator_reads_each_report_to_its_own_end(precision, error):
    reader, signs = ReportReader(len(builders.VOCABULARY), 8), torch.randn(len(REPORTS), 8)
    assert_agrees(reader, lambda: (reader(REPORTS) - signs).square().sum(), precision, error)


@PRECISIONS
@pytest.mark.parametrize("kernel", [1, 3])
def test_adapter_keeps_each_cell_in_its_place(kernel, precision, error):
    layer, maps, wanted = adapter(6, 4, kernel)[0], torch.randn(3, 6, 2, 5), torch.randn(3, 4, 2, 5)
    assert_agrees(layer, lambda: (layer(maps) - wanted).square().sum(), precision, error)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 300), min_size=1, max_size=4).filter(any))
def test_filling_up_the_rows_adds_nothing_to_the_gradient(counts):
    layer, steps = Linear(5, 7), [torch.rand(count, 5) for count in counts]
    assert_agrees(layer, lambda: sum(layer(rows).exp().sum() for rows in steps), "bf16", 0.03)


def test_weight_that_was_first_used_without_gradients_still_learns():
    layer, rows = Linear(5, 7), torch.ones(2, 5)
    with shared_products():
        with torch.no_grad():
            layer(rows)
        layer(rows).sum().backward()
    assert torch.equal(layer.weight.grad, torch.full((7, 5), 2.0))


def test_reports_are_written_in_fp32_outside_training():
    layer, rows = Linear(5, 7), torch.randn(3, 5)
    with built_in_precision("bf16"):
        assert torch.equal(layer(rows), torch.nn.functional.linear(rows, layer.weight, layer.bias))

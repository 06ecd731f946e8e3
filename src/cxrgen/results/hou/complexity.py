"""Parameters and floating-point operations of a system's modules, counted on one study."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.backbones import VIEWS
from cxrgen.models.folded_cell import unfolded
from cxrgen.models.hou.discriminators import Discriminators
from cxrgen.models.system import System
from cxrgen.models.topic_decoder import TopicDecoder
from cxrgen.text.vocabulary import UNKNOWN, Report


@dataclass(frozen=True)
class Cost:
    module: str
    parameters: int
    flops: int


def count_flops(work: Callable[[], object]) -> int:
    """Of convolutions and matrix products, at two for each multiply-add."""
    # oneDNN's LSTM is one opaque operation, which the counter would miss.
    counter = FlopCounterMode(display=False)
    with torch.no_grad(), torch.backends.mkldnn.flags(False, allow_tf32=None), unfolded(), counter:
        work()
    return counter.get_total_flops()


@torch.no_grad()
def system_costs(system: System, with_discriminators: bool) -> Iterator[Cost]:
    """In the worst case: the most sentences, each of the most words and none a template."""
    settings, side = system.architecture.generator, system.architecture.image_size
    encoder, decoder = system.generator.encoder, system.generator.decoder
    films = torch.zeros(1, VIEWS, side, side, dtype=torch.uint8)
    report: Report = [[UNKNOWN + 1] * (settings.max_words - 1)] * settings.max_sentences

    concepts = torch.empty(1, 0)
    if mlc := system.mlc:
        branch = nn.Sequential(system.mlc_backbone, mlc)
        concepts = branch(films).sigmoid()
        yield Cost("MLC branch", _parameters(branch), count_flops(lambda: branch(films)))
    flops = count_flops(lambda: encoder(system.generator_backbone(films), concepts))
    yield Cost("CNN branch", _parameters(system.generator_backbone, encoder), flops)

    encoding = encoder(system.generator_backbone(films), concepts)
    parameters = _parameters(decoder)
    flops = count_flops(lambda: decoder.losses(encoding, [report]))
    if isinstance(decoder, TopicDecoder):
        sentences = Cost(
            "sentence decoder",
            _parameters(decoder.sentences),
            count_flops(lambda: decoder.sentences(encoding, len(report))),
        )
        yield sentences
        parameters, flops = parameters - sentences.parameters, flops - sentences.flops
    yield Cost("word decoder", parameters, flops)

    if with_discriminators:
        pair = Discriminators(len(system.generator.vocabulary), settings.size, False)
        labels = torch.zeros(1, len(OBSERVATIONS))
        flops = count_flops(lambda: pair.fluency([report]))
        yield Cost("fluency discriminator", _parameters(pair.fluency), flops)
        flops = count_flops(lambda: pair.accuracy([report], labels))
        yield Cost("accuracy discriminator", _parameters(pair.accuracy), flops)


def _parameters(*modules: nn.Module) -> int:
    return sum(parameter.numel() for module in modules for parameter in module.parameters())

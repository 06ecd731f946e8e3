"""Hou's Table 2: the parameters and FLOPs of each system's modules, counted on one study."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.interface import Inputs
from cxrgen.methods.supervised.method import SupervisedSettings
from cxrgen.models.backbones import VIEWS
from cxrgen.models.folded_cell import unfolded
from cxrgen.models.hou.discriminators import Discriminators
from cxrgen.models.system import System
from cxrgen.models.topic_decoder import TopicDecoder
from cxrgen.results.rule_job import RuleJob, Tables
from cxrgen.results.table import Row, Table
from cxrgen.runtime.job import named_files
from cxrgen.text.vocabulary import UNKNOWN, Report


@dataclass(frozen=True)
class Cost:
    module: str
    parameters: int
    flops: int


def count_flops(work: Callable[[], object]) -> int:
    """Count convolutions and matrix products, at two operations for each multiply-add."""
    # oneDNN's LSTM is one opaque operation, which the counter would miss.
    counter = FlopCounterMode(display=False)
    with torch.no_grad(), torch.backends.mkldnn.flags(False, allow_tf32=None), unfolded(), counter:
        work()
    return counter.get_total_flops()


@torch.no_grad()
def system_costs(system: System, with_discriminators: bool) -> Iterator[Cost]:
    """Count the worst case: the most sentences, each of the most words and none a template."""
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


def tabulate_complexity(job: RuleJob) -> Tables:
    rows: list[Row] = []
    for system, counted in job.params["systems"].items():
        network = SupervisedSettings(**counted["settings"]).build(Inputs(named_files(job.files)))
        modules = list(system_costs(network.eval(), counted["discriminators"]))
        total = Cost("total", sum(m.parameters for m in modules), sum(m.flops for m in modules))
        rows += [
            {"system": system, "module": m.module, "parameters": m.parameters, "FLOPs": m.flops}
            for m in (*modules, total)
        ]
    note = (
        "Counted on one forward pass for one study, in the worst case: the most sentences, each "
        "of the most words, and none a template. FLOPs are those of convolutions and matrix "
        "products, at two for each multiply-add. A frozen backbone is counted in full. "
        "Discriminators serve only in training. Floors and grounded train no network, and are "
        "left out. So is a pretrained language model."
    )
    table = Table("Parameters and FLOPs", rows, [note], in_paper="Table 2 of Hou et al.")
    return {"complexity": table}, job.heading()

"""Hou et al.'s Algorithms 1 to 3 as printed: the baseline for speed, and the oracle for results.

A batch goes through sentence by sentence and word by word, in fp32, with the studies that have
finished masked. cxrgen's modules lend their layers, and nothing is computed ahead or shared.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.models.attention import ConceptAttention
from cxrgen.models.backbones import TrainedStem
from cxrgen.models.hou.discriminators import Discriminators
from cxrgen.models.hou.hierarchical_decoder import HierarchicalDecoder
from cxrgen.models.interfaces import Encoding
from cxrgen.models.system import System
from cxrgen.text.vocabulary import BOS, EOS, UNKNOWN, Report

State = tuple[Tensor, Tensor]
CERTAIN = 1e4  # A logit that leaves no choice.


def attend(attention: ConceptAttention, probabilities: Tensor, hidden: Tensor) -> Tensor:
    """Eq. 4."""
    evidence = attention.from_probabilities(probabilities) @ attention.embeddings.T
    scores = attention.to_scores(torch.tanh(evidence + attention.from_hidden(hidden)))
    return scores.softmax(dim=1) @ attention.embeddings


def next_topic(
    decoder: HierarchicalDecoder, encoding: Encoding, state: State
) -> tuple[Tensor, Tensor, State]:
    """Algorithm 1, lines 3 to 6: a topic, and the logit of stopping after it."""
    net = decoder.sentences
    state = net.cell(attend(net.attention, encoding.observations, state[0]), state)
    return torch.tanh(net.to_topic(state[0])), net.to_stop(state[0]).squeeze(1), state


def next_word(
    decoder: HierarchicalDecoder, encoding: Encoding, previous: Tensor, state: State
) -> tuple[Tensor, State]:
    """Algorithm 2, lines 3 to 6: the logits of the word after `previous`."""
    net = decoder.words
    attended = attend(net.attention, encoding.mesh, state[0])
    state = net.cell(net.from_word(net.embedding(previous)) + net.from_mesh(attended), state)
    return net.to_logits(state[0]), state


def loss(decoder: HierarchicalDecoder, encoding: Encoding, reports: Sequence[Report]) -> Tensor:
    """Eq. 7."""
    device, total = encoding.visual.device, 0
    counts = torch.tensor([len(report) for report in reports], device=device)
    sentence_state = encoding.visual.chunk(2, dim=1)
    for n in range(max(map(len, reports))):
        topic, stop, sentence_state = next_topic(decoder, encoding, sentence_state)
        total += functional.binary_cross_entropy_with_logits(
            stop, (counts == n + 1).to(stop), (counts > n).to(stop), reduction="sum"
        )
        sentences = [[*report[n], EOS] if n < len(report) else [-1] for report in reports]
        targets = pad_sequence(list(map(torch.tensor, sentences)), padding_value=-1).to(device)
        previous, word_state = torch.full_like(counts, BOS), topic.chunk(2, dim=1)
        for wanted in targets:
            logits, word_state = next_word(decoder, encoding, previous, word_state)
            total += functional.cross_entropy(logits, wanted, ignore_index=-1, reduction="sum")
            previous = wanted.clamp(min=0)
    return total / len(reports)


def decode(
    decoder: HierarchicalDecoder,
    encoding: Encoding,
    sample: bool,
    lengths_of: Sequence[Report] | None = None,
) -> tuple[list[Report], Tensor]:
    """Reports, and each one's log-probability. `lengths_of` forces where they and sentences end."""
    limits = decoder.settings
    reports: list[Report] = [[] for _ in encoding.visual]
    total = encoding.visual.new_zeros(len(reports))
    writing = torch.ones_like(total, dtype=torch.bool)
    sentence_state = encoding.visual.chunk(2, dim=1)
    for n in range(limits.max_sentences):
        topic, stop, sentence_state = next_topic(decoder, encoding, sentence_state)
        lengths = None
        if lengths_of:
            lengths = total.new_tensor([len(r[n]) if n < len(r) else 0 for r in lengths_of])
            stop = stop + CERTAIN * total.new_tensor([len(r) - n <= 1 or -1 for r in lengths_of])
        sentences, log_probability = _sentence(decoder, encoding, topic, writing, sample, lengths)
        for report, sentence in zip(reports, sentences, strict=True):
            report += [sentence] if sentence else []
        total = total + log_probability
        stops = stop.sigmoid() > (torch.rand_like(stop) if sample else limits.stop_threshold)
        if n + 1 < limits.max_sentences:
            total = total + writing * functional.logsigmoid(torch.where(stops, stop, -stop))
        writing = writing & ~stops
        if not writing.any():
            break
    return reports, total


def _sentence(
    decoder: HierarchicalDecoder,
    encoding: Encoding,
    topic: Tensor,
    writing: Tensor,
    sample: bool,
    lengths: Tensor | None,
) -> tuple[list[list[int]], Tensor]:
    """Algorithm 2."""
    word, state = torch.full_like(writing, BOS, dtype=torch.long), topic.chunk(2, dim=1)
    words, total = [], 0
    for t in range(decoder.settings.max_words):
        logits, state = next_word(decoder, encoding, word, state)
        if lengths is not None:
            logits[:, EOS] = torch.where(lengths == t, CERTAIN, -CERTAIN)
        logits[:, BOS] = logits[:, UNKNOWN] = -torch.inf
        if t == 0:
            logits[:, EOS] = -torch.inf
        log_probabilities = logits.log_softmax(dim=1)
        word = log_probabilities.exp().multinomial(1)[:, 0] if sample else logits.argmax(dim=1)
        total = total + writing * log_probabilities.gather(1, word[:, None])[:, 0]
        writing = writing & (word != EOS)
        words.append(torch.where(writing, word, EOS))
        if not writing.any():
            break
    rows = torch.stack(words, dim=1).tolist()
    return [[word for word in row if word != EOS] for row in rows], total


def encode(system: System, films: Tensor) -> Encoding:
    """Both branches. The MLC is fixed, so it alone takes no gradient."""
    mlc, cnn = system.mlc, system.generator.encoder
    with torch.no_grad():
        vector = mlc.stem.network(_adapted(mlc.stem, films))
        observations, mesh = mlc.observation_head(vector), mlc.mesh_head(vector)
    maps = cnn.stem.network.forward_features(_adapted(cnn.stem, films))
    return Encoding(cnn.adapter(maps).mean(dim=(2, 3)), observations.sigmoid(), mesh.sigmoid())


def _adapted(stem: TrainedStem, films: Tensor) -> Tensor:
    return stem.adapter((films / 127.5 - 1).contiguous(memory_format=torch.channels_last))


def arl_step(
    system: System,
    discriminators: Discriminators,
    optimizers: tuple[torch.optim.Optimizer, torch.optim.Optimizer],
    films: Tensor,
    real: Sequence[Report],
    labels: Tensor,
    fluency_weight: float,
    lengths_of: Sequence[Report] | None = None,
) -> None:
    """Algorithm 3, lines 3 to 9. The optimisers are the generator's and the discriminators'."""
    decoder, labels = system.generator.decoder, labels[:, : len(OBSERVATIONS)]
    fluency, accuracy = discriminators.fluency, discriminators.accuracy

    def reward(reports: Sequence[Report]) -> Tensor:
        fluent, accurate = fluency(reports).sigmoid(), accuracy(reports, labels).sigmoid()
        return fluency_weight * fluent + (1 - fluency_weight) * accurate

    sampled, log_probability = decode(decoder, encode(system, films), True, lengths_of)
    accepted = functional.logsigmoid(fluency(real)) + functional.logsigmoid(accuracy(real, labels))
    refused = functional.logsigmoid(-fluency(sampled))
    refused = refused + functional.logsigmoid(-accuracy(sampled, labels))
    optimizer_step(optimizers[1], -(accepted + refused).mean())
    with torch.no_grad():
        greedy, _ = decode(decoder, encode(system, films), False, lengths_of)
        advantage = reward(sampled) - reward(greedy)
    optimizer_step(optimizers[0], -(advantage * log_probability).mean())


def optimizer_step(optimizer: torch.optim.Optimizer, total: Tensor) -> None:
    optimizer.zero_grad()
    total.backward()
    optimizer.step()

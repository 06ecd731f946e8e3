"""The decoder of HRGR-Agent (Li et al. 2018): each topic retrieves a template, or is written."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from cxrgen.models.attention import Attention, AttentiveSentences
from cxrgen.models.interfaces import Blueprint, Decisions, Encoding, Level
from cxrgen.models.part_settings import HrgrSettings
from cxrgen.models.products import Linear, LSTMCell
from cxrgen.models.topic_decoder import Sentences, TopicDecoder, Topics
from cxrgen.models.word_loop import Rows, WordLoop, choose

# The retrieval policy's choice for "no template". Template i is choice i + 1.
GENERATE = 0


class GenerationModule(WordLoop):
    """The word LSTM. Its query to the regions is the last word, the topic and its state."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        size = blueprint.settings.size
        self.from_topic = Linear(2 * size, size)
        self.attention = Attention(size, 3 * size)
        self.cell = LSTMCell(3 * size, size)

    def begin(self, start: Tensor, encoding: Encoding) -> tuple[Rows, Rows]:
        keys = self.attention.to_keys(encoding.regions)
        return (self.from_topic(start), encoding.regions, keys), start.chunk(2, dim=1)

    def step(self, embedded: Tensor, context: Rows, state: Rows) -> tuple[Tensor, Rows]:
        topic, regions, keys = context
        attended = self.attention(regions, keys, torch.cat([embedded, topic, state[0]], dim=1))
        state = self.cell(torch.cat([attended, embedded, topic], dim=1), state)
        return state[0], state


class GenerationDecoder(TopicDecoder):
    """The variant without templates."""

    def __init__(self, blueprint: Blueprint) -> None:
        settings = blueprint.settings
        sentences = AttentiveSentences(settings.size, HrgrSettings.within(settings).hrgr_layers)
        super().__init__(blueprint, sentences, GenerationModule(blueprint))


class HybridDecoder(GenerationDecoder):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.templates = [variants[0] for variants in blueprint.templates]
        self.choice_of = {
            tuple(words): choice
            for choice, variants in enumerate(blueprint.templates, start=1)
            for words in variants
        }
        self.policy = Linear(2 * blueprint.settings.size, 1 + len(self.templates))  # W_u

    def sentence_losses(
        self, topics: Topics, encoding: Encoding, sentences: Sequence[list[int]]
    ) -> dict[str, Tensor]:
        """A variant of a template teaches the policy alone; any other sentence, the words too."""
        choices = [self.choice_of.get(tuple(words), GENERATE) for words in sentences]
        wanted = torch.tensor(choices, device=topics.vectors.device)
        novel = [words for words in sentences if tuple(words) not in self.choice_of]
        return {
            "template": functional.cross_entropy(
                self.policy(topics.vectors), wanted, reduction="sum"
            ),
            **super().sentence_losses(topics.take(wanted == GENERATE), encoding, novel),
        }

    def write_sentences(self, topics: Topics, encoding: Encoding, sample: bool) -> Sentences:
        choices, log_probability = choose(self.policy(topics.vectors), sample)
        policy = Decisions.about_sentences(
            log_probability, topics.study, topics.position, Level.TEMPLATE
        )
        written = super().write_sentences(topics.take(choices == GENERATE), encoding, sample)
        generated = iter(written.words)
        retrieved = topics.take(choices != GENERATE)
        return Sentences(
            [
                next(generated) if choice == GENERATE else self.templates[choice - 1]
                for choice in choices.tolist()
            ],
            Decisions.join([policy, written.decisions]),
            frozenset(zip(retrieved.study.tolist(), retrieved.position.tolist(), strict=True)),
        )

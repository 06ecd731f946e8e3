"""REINFORCE with several samples a study, each set against the mean of the others."""

import torch
from torch import Tensor

from cxrgen.errors import CxrgenError
from cxrgen.methods.folder import load_model
from cxrgen.methods.interface import Inputs
from cxrgen.methods.plus.cross_entropy import Split, prepare
from cxrgen.methods.plus.model import PlusModel, Writer
from cxrgen.methods.plus.rewards import PlusReward, Samples, draw_samples
from cxrgen.methods.plus.settings import ReinforcedPlusSettings
from cxrgen.methods.plus.targets import SentenceTargets
from cxrgen.training.loop import Measures, Objective, fit
from cxrgen.training.packed import PackedStudies
from cxrgen.training.reward_correlation import reward_correlation


class PolicyGradient(Objective):
    name, monitor, higher_is_better = "Reinforcement", "cider", True
    stateful = ("reward",)
    reward: PlusReward

    def __init__(
        self, settings: ReinforcedPlusSettings, writer: Writer, train: Split, val: Split
    ) -> None:
        self.module = self.writer = writer.eval()
        self.settings, self.train, self.val, self.train_size = settings, train, val, len(train)
        self.reward = settings.reward_part.load()(settings, writer, train)

    def start_epoch(self) -> None:
        self.writer.eval()  # The policy must be the one that is deployed. Gradients still flow.

    def loss(self, rows: list[int]) -> tuple[Tensor, Measures]:
        repeated = [row for row in rows for _ in range(self.settings.samples)]
        encoded = self.train.encoded.take(repeated)
        plan, of_decisions = self.writer.planner.draw(encoded.log_odds)
        decoded = self.writer.decoder.decode(encoded.visual, plan, sample=True)
        samples = Samples(repeated, plan.stated, decoded.reports)
        rewards = self.reward.score(self.train, samples)
        gain = (self._advantages(rewards.of_findings) * of_decisions).sum(dim=1)
        gain = gain + self._advantages(rewards.of_wording) * decoded.log_probability
        terms = self.train.cross_entropy(self.writer, rows)
        cross_entropy = terms["type"] + terms["word"]
        measures = {"reward": rewards.total.mean().item(), "cross_entropy": cross_entropy.item()}
        loss = self.settings.cross_entropy_weight * cross_entropy - gain.mean()
        return loss, measures | self.reward.learn(samples)

    def validate(self) -> Measures:
        def draw(rows: list[int]) -> tuple[list[str], Tensor]:
            samples = draw_samples(self.writer, self.val, rows)
            return self.writer.texts(samples.reports), self.reward.score(self.val, samples).total

        correlation = reward_correlation(draw, self.val.observations)
        return self.val.scores(self.writer) | {"reward_correlation": correlation}

    def _advantages(self, rewards: Tensor) -> Tensor:
        count = self.settings.samples
        by_study: Tensor = rewards.unflatten(0, (-1, count))
        centred = by_study - by_study.mean(dim=1, keepdim=True)
        return centred.flatten(0, 1) * count / (count - 1)


def train_reinforced(
    settings: ReinforcedPlusSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
) -> PlusModel:
    model = load_model(inputs["base"])
    if not isinstance(model, PlusModel):
        raise CxrgenError(f"The base, {settings.base}, must have the method supervised-plus.")
    torch.manual_seed(inputs.seed)
    min_sentences = model.description.settings.min_sentences
    targets = SentenceTargets(list(train.table["findings"]), min_sentences)
    learnt = (model.description.types, model.writer.vocabulary.tokens)
    if (targets.types, targets.vocabulary.tokens) != learnt:
        raise CxrgenError(
            f"The training reports are no longer read as they were for {settings.base}. "
            "Train it again, with `cxrgen store retrain`."
        )
    splits = prepare(model, targets, train, val, inputs.seed)
    objective = PolicyGradient(settings, model.writer, *splits)
    model.history = fit(objective, settings.training, inputs.checkpoints)
    model.describe_training(train)
    return model

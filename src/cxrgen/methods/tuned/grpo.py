"""Reinforcement by TRL's GRPOTrainer: each sampled report is set against its study's others."""

import inspect
import logging
import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from accelerate.utils import gather_object
from trl import GRPOConfig, GRPOTrainer

from cxrgen.errors import CxrgenError
from cxrgen.methods.tuned.adversarial import DiscriminatorReward
from cxrgen.methods.tuned.settings import ReinforcedVlmSettings
from cxrgen.methods.tuned.stage import Labels, TuningStage, labels_of
from cxrgen.metrics.findings import pooled_f1
from cxrgen.metrics.reward import ReportReward, finding_rewards, report_of
from cxrgen.training.loop import Measures
from cxrgen.training.validation import report_measures

_FORM = "needs `__call__(self, completions, reference, **columns)`. See docs/tuning.md."


class Grpo(TuningStage):
    name, monitor, lora_rate = "Reinforcement", "finding_f1_pooled", 1e-4
    less_memory = (
        "A process draws all its samples of a step at once, so lower the system's "
        "training.batch_size or samples, or raise its processes."
    )
    settings: ReinforcedVlmSettings
    reward: Any

    def make_trainer(self, states: Path) -> Any:
        settings, network, self.reward = self.settings, self.model.network, self._make_reward()
        # A sampled token that stands for a film would be a film too many.
        places = (getattr(network.config, f"{kind}_token_id", None) for kind in ("image", "video"))
        # TRL would print a patient's report whenever the reward leaves a sample out.
        logging.getLogger(GRPOTrainer.__module__).addFilter(
            lambda record: "returned `None`" not in record.getMessage()
        )
        config = GRPOConfig(
            **self.arguments(states, settings.samples),
            num_generations=settings.samples,
            temperature=settings.temperature,
            beta=settings.kl_weight,
            max_completion_length=self.model.settings.max_new_tokens,
            generation_kwargs={"suppress_tokens": [token for token in places if token is not None]},
            # Scaled within a study, a false finding would cost as much as a true one earns.
            scale_rewards="batch",
            disable_dropout=True,
            shuffle_dataset=False,
            log_multimodal=False,
        )
        return GRPOTrainer(
            network, self._rewarded, config, self.dataset, processing_class=self.model.processor
        )

    def validate(self, trainer: Any) -> Measures:
        reports, table = self.reports(self.val), self.val.table
        references = list(table["findings"])
        rewards = self._score(reports, references, labels_of(table))
        given = [reward for reward in rewards if reward is not None]
        measures = report_measures(reports, references)
        return {
            "reward": fmean(given) if given else math.nan,
            "finding_f1_pooled": pooled_f1(references, reports),
            "cider": measures["cider"],
            "words": fmean(len(report.split()) for report in reports),
            "distinct_share": measures["distinct"] / len(reports),
        }

    def _rewarded(
        self, completions: list[Any], reference: list[str], observations: list[Labels], **_: Any
    ) -> Sequence[float | None]:
        reports = list(map(report_of, completions))
        rewards = self._score(reports, reference, observations)
        if isinstance(self.reward, DiscriminatorReward):
            # Every process learns from all samples, so that their discriminators stay the same.
            self.reward.learn(*map(gather_object, (reports, reference, observations)))
        return rewards

    def _score(
        self, reports: list[str], references: list[str], observations: list[Labels]
    ) -> Sequence[float | None]:
        columns = {"completions": reports, "reference": references, "observations": observations}
        try:
            inspect.signature(self.reward).bind(**columns)
        except TypeError as error:
            raise CxrgenError(f"The reward '{self.settings.reward}' {_FORM}") from error
        given = self.reward(**columns)
        rewards = [None if value is None else float(value) for value in given]
        if len(rewards) != len(reports) or np.isinf(np.array(rewards, float)).any():
            raise CxrgenError(
                f"The reward '{self.settings.reward}' must give a finite number or None for each "
                f"of the {len(reports)} completions. It gave {len(rewards)} values."
            )
        return rewards

    def _make_reward(self) -> Any:
        settings = self.settings
        if part := settings.plugged.get("reward"):
            if "__call__" not in dir(kind := part.load()):
                raise CxrgenError(f"{part.file}: the reward '{settings.reward}' {_FORM}")
            return kind(**part.settings)
        if settings.reward == "adversarial":
            return DiscriminatorReward(settings, self.train.table, self.inputs.seed)
        return ReportReward(settings.reward, finding_rewards)

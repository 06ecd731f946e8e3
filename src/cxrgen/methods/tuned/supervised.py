"""Supervised tuning by TRL's SFTTrainer, with the loss on the report alone."""

import re
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig
from trl import SFTConfig, SFTTrainer

from cxrgen.methods.tuned.stage import TuningStage
from cxrgen.training.loop import Measures

_NOT_LEARNT = -100  # The label of the prompt's tokens, and of padding.


class SupervisedTuning(TuningStage):
    name, monitor, lora_rate = "Tuning", "loss", 4e-4
    less_memory = "Lower the system's batch_size, or tune an adapter with `lora`."

    def make_trainer(self, states: Path) -> Any:
        config = SFTConfig(
            **self.arguments(states, 1),
            completion_only_loss=True,
            max_length=None,
            train_sampling_strategy="sequential",
        )
        trainer = SFTTrainer(
            self.model.network,
            config,
            train_dataset=self.dataset,
            processing_class=self.model.processor,
            peft_config=self._lora(),
        )
        self.model.network = trainer.model  # With LoRA, it now has its adapter.
        return trainer

    def validate(self, trainer: Any) -> Measures:
        """The trainer's own evaluation would count some studies twice, to fill every process."""

        def loss(rows: list[int]) -> list[tuple[float, int]]:
            batch = trainer.data_collator(self.examples(self.val, rows)).to(trainer.model.device)
            tokens = int((batch["labels"][:, 1:] != _NOT_LEARNT).sum())
            return [(trainer.model(**batch, use_cache=False).loss.item() * tokens, tokens)]

        losses, tokens = zip(*self.shared(self.val, loss), strict=True)
        return {"loss": sum(losses) / sum(tokens)}

    def _lora(self) -> LoraConfig | None:
        settings, network = self.model.settings, self.model.network
        if not settings.lora:
            return None
        layers = "all-linear"
        if settings.freeze_vision:
            decoder = network.get_decoder()
            path = next(name for name, module in network.named_modules() if module is decoder)
            linear = (n for n, m in decoder.named_modules() if isinstance(m, torch.nn.Linear))
            kinds = sorted({name.rpartition(".")[2] for name in linear})
            layers = rf"{re.escape(path)}\..*\.({'|'.join(kinds)})"
        return LoraConfig(
            r=settings.lora.rank,
            lora_alpha=settings.lora.alpha,
            target_modules=layers,
            revision=settings.revision,
        )

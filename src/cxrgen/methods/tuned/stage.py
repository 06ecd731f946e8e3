"""What tuning and reinforcing share around TRL's trainers: the studies, the batches, the folder."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import datasets
import huggingface_hub
import numpy as np
import pandas as pd
import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import PrinterCallback

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.interface import Inputs
from cxrgen.methods.prompted.answers import Question
from cxrgen.methods.prompted.settings import as_plain_text
from cxrgen.methods.prompted.vlm import as_images, conversation
from cxrgen.methods.tuned.card import model_card
from cxrgen.methods.tuned.model import TunedModel
from cxrgen.methods.tuned.progress import Progress
from cxrgen.methods.tuned.settings import ReinforcedVlmSettings, TunedVlmSettings
from cxrgen.models.settings import Decoding
from cxrgen.runtime.shards import IndexedArray
from cxrgen.runtime.store.entries import CARD_FILE
from cxrgen.training.history import HISTORY, HISTORY_FILE
from cxrgen.training.loop import Measures
from cxrgen.training.packed import PackedStudies, in_batches, indications_of

T = TypeVar("T")
Labels = dict[str, bool]  # Whether a study has each of the 14 observations.
WARMUP_SHARE = 0.05
FULL_RATE_SHARE = 0.05  # Weights that are tuned in full need smaller steps than an adapter.


class TuningStage(ABC):
    name: str
    monitor: str  # The measure that chooses the epoch. It is a loss, or else higher is better.
    lora_rate: float  # The default learning rate.
    less_memory: str  # The advice when a GPU is full.
    reward: object = None  # If it has a `state_dict`, that is in each checkpoint.

    def __init__(
        self,
        model: TunedModel,
        settings: TunedVlmSettings | ReinforcedVlmSettings,
        train: PackedStudies,
        val: PackedStudies,
        inputs: Inputs,
    ) -> None:
        self.model, self.settings, self.inputs = model, settings, inputs
        self.schedule, self.train = settings.training, train
        kept = val.table.sample(min(len(val), self.schedule.val_studies), random_state=0)
        self.val = PackedStudies(kept.sort_index().reset_index(drop=True), val.arrays)
        studies = self.schedule.epoch_studies or len(train)
        self.epoch_steps = math.ceil(studies / self.schedule.batch_size)

    @abstractmethod
    def make_trainer(self, states: Path) -> Any: ...

    @abstractmethod
    def validate(self, trainer: Any) -> Measures: ...

    def prepare(self, device: str, states: Path, cache: Path | None) -> Any:
        """Load the network, and make its trainer. Checkpoints go to `states`."""
        # TRL would tell the hub of each run.
        huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
        PartialState(cpu=device == "cpu")
        model = self.model
        model.use_device(device)
        model.use_decoding(Decoding())  # So that a base's decoding changes nothing that is learnt.
        model.is_training, model.vision_cache = True, cache
        if not model.settings.lora and model.settings.freeze_vision:
            model.network.requires_grad_(False).get_decoder().requires_grad_(True)
            model.network.get_output_embeddings().requires_grad_(True)
        # Checkpointing would otherwise send gradients through a frozen tower, for nothing.
        network = getattr(model.network, "get_base_model", lambda: model.network)()
        network.enable_input_require_grads = lambda: None
        # The trainer cannot resume from the older names that some models' weights have on the hub.
        network.save_pretrained = partial(network.save_pretrained, save_original_format=False)
        trainer = self.make_trainer(states)
        trainer.remove_callback(PrinterCallback)
        return trainer

    def run(self, device: str, states: Path, result: Path) -> None:
        """Train, and write the model's files into `result`. Every process calls this."""
        model, (films,) = self.model, self.train.arrays
        cache = films.cache if isinstance(films, IndexedArray) else None
        trainer = self.prepare(device, states, cache)
        trainer.add_callback(progress := Progress(self, trainer))
        try:
            history = progress.train()
            card = model_card(self, history)
        except torch.OutOfMemoryError as error:
            raise CxrgenError(f"{self.name} ran out of GPU memory. {self.less_memory}") from error
        if PartialState().is_main_process:
            if model.settings.lora:
                model.network.save_pretrained(
                    result, selected_adapters=["default"], save_embedding_layers=False
                )
            else:
                model.network.save_pretrained(result, save_original_format=True)
                model.processor.save_pretrained(result)
            HISTORY.write(history, result / HISTORY_FILE)
            (result / CARD_FILE).write_text(card, encoding="utf-8")

    def arguments(self, states: Path, texts_per_study: int) -> dict[str, Any]:
        """Those that both trainers take."""
        model, schedule = self.model, self.schedule
        share = schedule.batch_size * texts_per_study // PartialState().num_processes
        at_once = max(n for n in range(1, model.settings.batch_size + 1) if share % n == 0)
        rate = self.lora_rate * (1 if model.settings.lora else FULL_RATE_SHARE)
        return {
            "output_dir": str(states),
            "seed": self.inputs.seed,
            "learning_rate": schedule.learning_rate or rate,
            "lr_scheduler_type": "cosine",
            "warmup_steps": WARMUP_SHARE,
            "max_steps": self.epoch_steps * schedule.max_epochs,
            "per_device_train_batch_size": at_once,
            "gradient_accumulation_steps": share // at_once,
            "use_cpu": model.device == "cpu",
            "bf16": model.computes_in_bf16 and model.dtype == "float32",
            "activation_checkpointing": model.device != "cpu",
            "dataloader_pin_memory": False,
            "remove_unused_columns": False,
            "trust_remote_code": model.settings.trust_code,
            # `Progress` logs, and says when to save.
            "logging_steps": 1,
            "logging_nan_inf_filter": False,
            "save_strategy": "no",
            "disable_tqdm": True,
            "report_to": "none",
        }

    @cached_property
    def dataset(self) -> datasets.Dataset:
        """Every step's studies in their order, which is the same for any number of processes."""
        size, random = self.schedule.batch_size, np.random.default_rng(self.inputs.seed)
        count = self.epoch_steps * self.schedule.max_epochs * size
        passes = [random.permutation(len(self.train)) for _ in range(count // len(self.train) + 1)]
        steps = np.concatenate(passes)[:count].reshape(-1, size)
        # A step is taken in parts, and reports of like length need less padding.
        lengths = self.train.table["findings"].str.len().to_numpy()
        rows = np.take_along_axis(steps, lengths[steps].argsort(kind="stable"), axis=1).ravel()

        def read(batch: dict[str, list[int]]) -> dict[str, list[Any]]:
            examples = self.examples(self.train, batch["row"])
            return {column: [example[column] for example in examples] for column in examples[0]}

        dataset = datasets.Dataset.from_dict({"row": rows})
        dataset.set_transform(read)
        return dataset

    def examples(self, split: PackedStudies, rows: list[int]) -> list[dict[str, Any]]:
        """In the form of TRL's data sets, with the columns that a reward is given."""
        table = split.table.iloc[rows]
        return [
            {
                "prompt": conversation(question.prompt, [None] * len(question.films)),
                "images": as_images(question),
                "completion": [{"role": "assistant", "content": as_plain_text(report)}],
                "reference": report,
                "observations": observations,
            }
            for question, report, observations in zip(
                self._questions(split, rows), table["findings"], labels_of(table), strict=True
            )
        ]

    def reports(self, split: PackedStudies) -> list[str]:
        """The greedy report of each study."""
        self.model.network.eval()
        return self.shared(
            split, lambda rows: [a.text for a in self.model.answer(self._questions(split, rows))]
        )

    def shared(self, split: PackedStudies, work: Callable[[list[int]], Sequence[T]]) -> list[T]:
        """The processes share out the split's batches, and each gets all results in order."""
        batches = list(in_batches(len(split), self.model.settings.batch_size))
        state = PartialState()
        mine = range(state.process_index, len(batches), state.num_processes)
        with torch.no_grad():
            done = dict(gather_object([(number, work(batches[number])) for number in mine]))
        return [result for number in sorted(done) for result in done[number]]

    def _questions(self, split: PackedStudies, rows: list[int]) -> list[Question]:
        (films,), indications = split.images(rows), indications_of(split.table.iloc[rows])
        return list(map(self.model.settings.question, films, indications))


def labels_of(table: pd.DataFrame) -> list[Labels]:
    present = table[list(OBSERVATIONS)].eq(True).to_numpy().tolist()
    return [dict(zip(OBSERVATIONS, study, strict=True)) for study in present]

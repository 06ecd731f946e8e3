"""A callback that gives TRL's trainers epochs, early stopping, a history and safe checkpoints."""

import logging
import math
import os
import shutil
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from accelerate.utils import broadcast_object_list
from tqdm import tqdm
from transformers import TrainerCallback

from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest, files_in
from cxrgen.training.history import history_table
from cxrgen.training.loop import Measures, log_epoch

if TYPE_CHECKING:
    from cxrgen.methods.tuned.stage import TuningStage

logger = logging.getLogger(__name__)

_KEPT = ("loss", "reward", "kl")  # Those of the trainer's measures that the history has.


class Progress(TrainerCallback):  # type: ignore[misc]
    def __init__(self, stage: "TuningStage", trainer: Any) -> None:
        self.stage, self.trainer, self.checkpoints = stage, trainer, stage.inputs.checkpoints
        self.learning = {n: w for n, w in trainer.model.named_parameters() if w.requires_grad}
        self.epochs: list[Measures] = []  # The finished ones, from epoch 0.
        self.best_weights: dict[str, Any] = {}

    def train(self) -> pd.DataFrame:
        """Train or resume, leave the network at its best epoch, and return the history."""
        stage, state = self.stage, self.checkpoints and self.checkpoints.load()
        folder = state and Path(self.trainer.args.output_dir, f"checkpoint-{state['step']}")
        if state and folder and state["made_of"] == self._made_of(folder):
            logger.info("%s: resuming after %d steps", stage.name, state["step"])
            self.epochs, self.best_weights = state["epochs"], state["best_weights"]
            if hasattr(stage.reward, "load_state_dict"):
                stage.reward.load_state_dict(state["reward"])
        else:
            self.epochs, folder = [self._validate()], None
        if not self._is_finished:
            self._started, steps = time.perf_counter(), self.trainer.args.max_steps
            with tqdm(None, stage.name, steps, False, unit="step") as self._bar:
                self.trainer.train(resume_from_checkpoint=folder and str(folder))
        logger.info("%s: keeping epoch %d of %d", stage.name, self._best, len(self.epochs) - 1)
        self.trainer.model.load_state_dict(self.best_weights, strict=False)
        return history_table(self.epochs, self._best)

    def on_log(self, args: Any, state: Any, control: Any, logs: Measures, **_: Any) -> None:
        if "grad_norm" not in logs:  # This is the summary after the last step.
            return
        if not math.isfinite(logs["grad_norm"]):
            raise CxrgenError(
                f"{self.stage.name}: a gradient is not finite. Lower training.learning_rate."
            )
        self._bar.update(state.global_step - self._bar.n)
        if ended := state.global_step % self.stage.epoch_steps == 0:
            self._end_epoch(pd.DataFrame(state.log_history[-self.stage.epoch_steps :]))
            control.should_training_stop = self._is_finished
        # Each process has its own clock, and all must save together.
        is_due = bool(self.checkpoints and self.checkpoints.due(ended))
        (control.should_save,) = broadcast_object_list([is_due])

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """The trainer's folder counts only once it is whole, and our own file then names it."""
        self.trainer.accelerator.wait_for_everyone()
        if self.checkpoints and state.is_world_process_zero:
            reward: Any = getattr(self.stage.reward, "state_dict", dict)()
            kept = {"epochs": self.epochs, "best_weights": self.best_weights, "reward": reward}
            latest = Path(args.output_dir, f"checkpoint-{state.global_step}")
            for path in files_in(latest):
                with path.open("rb") as file:
                    os.fsync(file.fileno())
            made_of = self._made_of(latest)
            self.checkpoints.save({"step": state.global_step, "made_of": made_of, **kept})
            for folder in set(latest.parent.glob("checkpoint-*")) - {latest}:
                shutil.rmtree(folder)

    def _made_of(self, folder: Path) -> str:
        """It differs if a file is lost or cut short, or if the hub has another base by now."""
        sizes = [file.stat().st_size for file in files_in(folder) if file.exists()]
        return digest([self.stage.model.base, sizes])

    def _end_epoch(self, steps: pd.DataFrame) -> None:
        measures = {f"train_{name}": float(steps[name].mean()) for name in _KEPT if name in steps}
        measures |= self._validate()
        measures["seconds"] = time.perf_counter() - self._started
        self._started, epoch = time.perf_counter(), len(self.epochs)
        self.epochs.append(measures)
        log_epoch(self.stage.name, epoch, measures)
        if self._best == epoch:
            self.best_weights = {n: w.detach().cpu().clone() for n, w in self.learning.items()}

    def _validate(self) -> Measures:
        self.trainer.model.eval()
        measures = self.stage.validate(self.trainer)
        return {f"val_{name}": float(value) for name, value in measures.items()}

    @property
    def _best(self) -> int:
        """Epoch 0 is never kept, so a stage always shows its own effect."""
        sign = -1 if self.stage.monitor == "loss" else 1
        scores = pd.Series([sign * epoch[f"val_{self.stage.monitor}"] for epoch in self.epochs])
        return 1 + int(scores[1:].fillna(-math.inf).argmax()) if len(scores) > 1 else 0

    @property
    def _is_finished(self) -> bool:
        done, schedule = len(self.epochs) - 1, self.stage.schedule
        return done >= schedule.max_epochs or done - self._best >= schedule.patience

"""A vision-language model, tuned on reports and then reinforced. See docs/tuning.md."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cxrgen.methods.interface import Description, Inputs, Method, Model, Needs, S
from cxrgen.methods.side_files import read_decoding
from cxrgen.methods.tuned.model import TunedModel
from cxrgen.methods.tuned.settings import ReinforcedVlmSettings, TunedVlmSettings
from cxrgen.runtime.processes import run_processes
from cxrgen.training.packed import PackedStudies

EXTRAS = ("trl", "peft")


class VlmNeeds(Needs):
    """Marks a system that can be the base of `reinforced-vlm`."""


class TuningMethod(Method[S]):
    figures = ("tuning",)

    def load(self, folder: Path, description: Description, trust_code: bool) -> Model:
        model = TunedModel.load(folder, description, trust_code)
        model.use_decoding(read_decoding(folder))
        return model


class TunedVlm(TuningMethod[TunedVlmSettings]):
    Settings = TunedVlmSettings

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        """The cohort's `image_size` is not taken, since it was chosen for other backbones."""
        return {name: cohort[name] for name in ("target", "context", "decoding")}

    def needs(self, settings: TunedVlmSettings) -> Needs:
        return VlmNeeds(
            settings.image_size,
            files=[settings.model] if isinstance(settings.model, Path) else [],
            decoding=settings.decoding,
            gpu=True,
            gigabytes=32,  # A model of 4 billion parameters passes through it, in fp32 at worst.
            threads=settings.threads,
            processes=settings.processes,
            extras=EXTRAS,
            context=settings.reads_indication,
        )

    def fit(
        self, settings: TunedVlmSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        model = TunedModel.untuned(settings)

        def tune(device: str, states: Path, result: Path) -> None:
            from cxrgen.methods.tuned.supervised import SupervisedTuning

            SupervisedTuning(model, settings, train, val, inputs).run(device, states, result)

        return _trained(model, tune, inputs)


class ReinforcedVlm(TuningMethod[ReinforcedVlmSettings]):
    Settings = ReinforcedVlmSettings

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        """It takes its task and decoding from its base."""
        return {}

    def needs(self, settings: ReinforcedVlmSettings) -> Needs:
        return VlmNeeds(
            base=settings.base,
            parts=list(settings.plugged.values()),
            resources=("labeler", "findings", "contradictions.yaml"),
            decoding=settings.decoding,
            gpu=True,
            processes=settings.processes,
            extras=EXTRAS,
        )

    def accepts_base(self, chain: Sequence[Needs]) -> bool:
        return isinstance(chain[0], VlmNeeds)

    def fit(
        self,
        settings: ReinforcedVlmSettings,
        train: PackedStudies,
        val: PackedStudies,
        inputs: Inputs,
    ) -> Model:
        from cxrgen.methods.folder import load_model

        # The base is a system of this run, whose own settings say whether its code is trusted.
        base = load_model(inputs["base"], trust_code=True)
        assert isinstance(base, TunedModel), "planning accepts no other base"
        base.cpu_precision = None  # It trains in this job's precision.

        def reinforce(device: str, states: Path, result: Path) -> None:
            from cxrgen.methods.tuned.grpo import Grpo

            Grpo(base, settings, train, val, inputs).run(device, states, result)

        return _trained(base, reinforce, inputs)


def _trained(start: TunedModel, train: Callable[[str, Path, Path], None], inputs: Inputs) -> Model:
    """`train` imports TRL itself, since that may start CUDA before a process has its GPU."""
    checkpoints = inputs.checkpoints
    work = TemporaryDirectory(dir=checkpoints.file.parent if checkpoints else None)
    result = Path(work.name, "model")
    states = checkpoints.file.with_suffix("") if checkpoints else result.with_name("states")
    run_processes(lambda device: train(device, states, result), inputs.device)
    files = sorted(file.name for file in result.iterdir())
    tuned = TunedModel(start.tuned_as, start.base, result, files)
    tuned.keeps_alive = work
    return tuned

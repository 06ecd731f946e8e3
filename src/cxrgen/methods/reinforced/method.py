"""A supervised system, trained further by policy gradient."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from cxrgen.methods.interface import Inputs, Model, Needs
from cxrgen.methods.supervised.method import NetworkMethod
from cxrgen.models.parts import DISCRIMINATORS, LABELER
from cxrgen.models.settings import Decoding
from cxrgen.training.packed import PackedStudies
from cxrgen.training.settings import DiscriminatorSchedule, ReinforcementSchedule, RewardSettings


class ReinforcedSettings(RewardSettings):
    base: str
    reinforcement: ReinforcementSchedule
    discriminators: DiscriminatorSchedule | None = None
    decoding: Decoding | None = Field(default=None, exclude=True)  # None: as its base decodes.


class Reinforced(NetworkMethod[ReinforcedSettings]):
    Settings = ReinforcedSettings

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        reward = RewardSettings(
            **{name: entry[name] for name in ("reward", "plugged") if name in entry}
        )
        reads = reward.needs(DISCRIMINATORS)
        if entry.get("discriminators") is not None and not reads:
            raise ValueError(f"the reward '{reward.reward}' does not read discriminators")
        unset = ["decoding", *([] if reads else ["discriminators"])]
        return super().defaults(cohort, entry) | dict.fromkeys(unset)

    def needs(self, settings: ReinforcedSettings) -> Needs:
        return Needs(
            base=settings.base,
            discriminators=settings.discriminators,
            decoding=settings.decoding,
            parts=settings.parts,
            resources=["labeler"] if settings.needs(LABELER) else [],
            gpu=True,
        )

    def accepts_base(self, chain: Sequence[Needs]) -> bool:
        base = chain[0]
        return bool(base.decoding and (base.vocabulary or base.language_model)) and not base.base

    def fit(
        self, settings: ReinforcedSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        from cxrgen.methods.supervised.model import load_network
        from cxrgen.runtime.device import choose_device
        from cxrgen.training.policy_gradient import RewardSetup, reinforce

        setup = RewardSetup(
            settings,
            settings.reinforcement,
            inputs.file("discriminators"),
            bool(settings.discriminators and settings.discriminators.mismatched_negatives),
            choose_device(inputs.device),
        )
        model, concepts = load_network(inputs["base"]), inputs.file("concepts")
        model.history = reinforce(
            model.system, (train, val), concepts, setup, inputs.seed, inputs.checkpoints
        )
        return model

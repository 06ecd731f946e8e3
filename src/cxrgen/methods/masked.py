"""A hybrid system with the sentences that it generated left out. It trains nothing."""

from collections.abc import Sequence
from typing import Literal

from cxrgen.methods.interface import Inputs, Model, Needs
from cxrgen.methods.supervised.method import NetworkMethod
from cxrgen.settings_base import Settings
from cxrgen.training.packed import PackedStudies


class MaskedSettings(Settings):
    base: str
    keep: Literal["retrieved"]


class Masked(NetworkMethod[MaskedSettings]):
    Settings = MaskedSettings

    def needs(self, settings: MaskedSettings) -> Needs:
        return Needs(base=settings.base)

    def accepts_base(self, chain: Sequence[Needs]) -> bool:
        return chain[-1].templates

    def fit(
        self, settings: MaskedSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        from cxrgen.methods.supervised.model import load_network

        model = load_network(inputs["base"])
        system = model.system
        system.architecture = system.architecture.model_copy(update={"retrieved_only": True})
        system.generator.retrieved_only = True
        return model

"""A tuned vision-language model. Its folder has an adapter and its base's name, or all weights."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from shutil import copyfile
from typing import Any, Self

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Description, Prediction, Studies
from cxrgen.methods.prompted.vlm import LocalModel
from cxrgen.methods.tuned.settings import TunedVlmSettings
from cxrgen.models.settings import Decoding
from cxrgen.runtime.device import cpu_has_bf16, cpu_precision
from cxrgen.runtime.digests import digest
from cxrgen.runtime.extras import require_extra
from cxrgen.runtime.store.entries import visible_files
from cxrgen.runtime.store.inputs import input_digest


class TunedModel(LocalModel):
    settings: TunedVlmSettings
    is_training = False
    vision_cache: Path | None = None  # A source's cache. It is set before the network is used.
    keeps_alive: object = None  # The temporary folder of its files, until they have been saved.

    def __init__(
        self,
        settings: TunedVlmSettings,
        base: str,
        folder: Path | None = None,
        files: Sequence[str] = (),
    ) -> None:
        """`base` is the base model's commit or digest. `files` are those that tuning wrote."""
        self.tuned_as, self.base, self.folder, self.files = settings, base, folder, list(files)
        if folder and not settings.lora:
            settings = settings.model_copy(update={"model": folder, "revision": None})
        super().__init__(settings, None)

    @classmethod
    def untuned(cls, settings: TunedVlmSettings) -> Self:
        """It names its base in a way that a later commit or another working folder leaves alone."""
        if isinstance(settings.model, Path):
            pinned = settings.model_copy(update={"model": settings.model.resolve()})
            return cls(pinned, _folder_digest(settings.model))
        _, commit = LocalModel(settings, None).version
        return cls(settings.model_copy(update={"revision": commit}), commit)

    @classmethod
    def load(cls, folder: Path, description: Description, trust_code: bool) -> Self:
        settings, base = TunedVlmSettings(**description["settings"]), description["base"]
        require_extra("peft", f"The model in {folder}")
        for name in description["files"]:
            if Path(name).name != name or not (folder / name).is_file():
                raise CxrgenError(f"{folder} is not a whole model folder: {name} is missing.")
        if settings.trust_code and not trust_code:
            raise CxrgenError(
                f"{folder} was tuned from {settings.model}, whose Python code loading it would "
                "run. If you trust it, pass --trust-code, or trust_code=True in Python, or set the "
                "system's trust_code."
            )
        place = settings.model
        if settings.lora and isinstance(place, Path) and _folder_digest(place) != base:
            raise CxrgenError(
                f"{folder} holds an adapter for the model in {place}, which is missing or has "
                f"changed. Put that model back, or give its new place in {folder}/model.json."
            )
        return cls(settings, base, folder, description["files"])

    def save(self, folder: Path) -> Description:
        assert self.folder, "only a model that has been tuned is saved"
        for name in self.files:
            copyfile(self.folder / name, folder / name)
        settings = self.tuned_as.model_dump(mode="json")
        return {
            "settings": settings,
            "base": self.base,
            "files": self.files,
            "shards": self._shards,
        }

    def use_decoding(self, decoding: Decoding) -> None:
        self._answered.clear()
        search: dict[str, float] = {
            "num_beams": decoding.beam,
            "no_repeat_ngram_size": decoding.no_repeat,
            "min_new_tokens": decoding.min_length,
        }
        if decoding.beam > 1:  # transformers warns of a penalty that has no drafts to weigh.
            search["length_penalty"] = decoding.length_penalty
        self.search = search

    def check(self, studies: Studies) -> list[str]:
        self.vision_cache = studies.cache
        return super().check(studies)

    def generate(self, studies: Studies) -> Iterable[Prediction]:
        self.vision_cache = studies.cache
        return super().generate(studies)

    @property
    def computes_in_bf16(self) -> bool:
        import torch

        if self.settings.dtype != "auto":
            return self.settings.dtype == "bfloat16"
        if self.device != "cpu":
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
        return (self.cpu_precision or cpu_precision()) == "bf16" and cpu_has_bf16()

    @property
    def dtype(self) -> str:
        """Weights that learn stay in fp32, since bf16 would round their steps away."""
        learns = self.is_training and not self.settings.lora
        return "bfloat16" if self.computes_in_bf16 and not learns else "float32"

    @property
    def _shards(self) -> str:
        """How the names of its shards begin. `cxrgen store prune` spares those."""
        return re.sub(r"[^\w.-]", "_", f"{Path(self.tuned_as.model).name}-{self.base[:16]}")

    def load_network(self) -> Any:
        from peft import PeftModel

        from cxrgen.methods.tuned.vision_cache import cache_vision

        network = super().load_network()
        # A GPU computes them sooner than it would read them.
        if self.vision_cache and self.settings.freeze_vision and self.device == "cpu":
            cache_vision(network, self.vision_cache, f"{self._shards}-{self.dtype}")
        if self.folder and self.settings.lora:
            return PeftModel.from_pretrained(
                network, self.folder, is_trainable=self.is_training, torch_device=self.device
            )
        return network


def _folder_digest(folder: Path) -> str:
    files = filter(Path.is_file, visible_files(folder)) if folder.is_dir() else ()
    return digest({file.name: input_digest(file) for file in files})

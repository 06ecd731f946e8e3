"""A vision-language model from the hub or a folder, run through transformers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from PIL import Image
from pydantic import BeforeValidator, Field, JsonValue, PositiveInt

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Needs
from cxrgen.methods.prompted.answers import Answer, Question, opens_reasoning
from cxrgen.methods.prompted.model import Keep, PromptedMethod, PromptedModel, PromptSettings
from cxrgen.runtime.digests import file_state
from cxrgen.runtime.store.entries import visible_files
from cxrgen.text.model_output import report_text

_REASONING_TOKEN = re.compile("think|thought|reason|channel|unused94", re.IGNORECASE)
_LAST_TAG = re.compile(r"[<\[][^<>\[\]]+[>\]](?=\s*\Z)")
_TAG_TOKENS = 8  # The most that a tag and the line break after it are split into.


def _folder_or_name(model: object) -> object:
    """A hub's names have one slash at most, and begin with a letter or a digit."""
    if isinstance(model, str) and model:
        is_path = model.startswith((".", "/", "~")) or model.count("/") > 1 or Path(model).is_dir()
        return Path(model).expanduser() if is_path else model
    return model


class VlmSettings(PromptSettings):
    model: Annotated[Annotated[str, Field(min_length=1)] | Path, BeforeValidator(_folder_or_name)]
    revision: str | None = None  # A branch, tag or commit on the hub.
    trust_code: bool = False
    # `auto` is float32 on a CPU, where half precision is slow, and the model's own on a GPU.
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    batch_size: PositiveInt = 8
    processor: dict[str, JsonValue] = Field(default_factory=dict)  # Overrides its defaults.


class LocalModel(PromptedModel[VlmSettings]):
    """It decodes greedily. The weights are loaded only when a question has no answer yet."""

    _device = "cpu"

    def use_device(self, device: str) -> None:
        from cxrgen.runtime.device import choose_device

        self._device = str(choose_device(device))

    def identity(self) -> object:
        settings = self._settings
        asked = ["vlm", self._version, self._dtype, settings.processor, settings.max_new_tokens]
        # Cache format 1 held a model's reasoning without these marks, so it is asked again.
        tokens = self._processor.tokenizer.get_added_vocab()
        return [*asked, *sorted(filter(_REASONING_TOKEN.search, tokens))]

    def ask(self, questions: Iterator[Question], keep: Keep) -> None:
        while batch := list(islice(questions, self._settings.batch_size)):
            for question, answer in zip(batch, self._answer(batch), strict=True):
                keep(question, answer)

    def _answer(self, batch: list[Question]) -> list[Answer]:
        import torch

        processor, network = self._processor, self._network
        inputs = processor.apply_chat_template(
            [_conversation(question) for question in batch],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True},
        ).to(network.device, dtype=network.dtype)
        try:
            limit = self._settings.max_new_tokens
            tokens = network.generate(**inputs, max_new_tokens=limit, do_sample=False, num_beams=1)
        except torch.OutOfMemoryError as error:
            raise CxrgenError(
                f"{self._settings.model} ran out of GPU memory on {len(batch)} studies. Lower its "
                "batch_size, and run again to go on from the answers so far."
            ) from error
        start = 1 if network.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        ends = network.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        # A chat template can open the reasoning itself, at the end of the prompt.
        tag = _LAST_TAG.search(processor.decode(inputs["input_ids"][0, -_TAG_TOKENS:]))
        opening = tag[0] if tag and opens_reasoning(tag[0]) else ""
        answers = []
        for row in tokens[:, start:].tolist():
            length = next((place for place, token in enumerate(row) if token in ends), len(row))
            # Special tokens can be what marks the reasoning, so they go only after it has.
            text = opening + processor.decode(row[:length], skip_special_tokens=False)
            if report := report_text(text):
                text = self._special_tokens.sub("", report)
            answers.append(Answer(text=text.strip(), cut_short=length == len(row)))
        return answers

    @cached_property
    def _special_tokens(self) -> re.Pattern[str]:
        added = self._processor.tokenizer.added_tokens_decoder.values()
        return re.compile("|".join(re.escape(token.content) for token in added if token.special))

    @property
    def _dtype(self) -> str:
        on_cpu = self._settings.dtype == "auto" and self._device == "cpu"
        return "float32" if on_cpu else self._settings.dtype

    @cached_property
    def _version(self) -> list[str]:
        """What identifies the weights, so that two versions' answers are never mixed."""
        model = self._settings.model
        if isinstance(model, Path):
            # The path is included, since a large file's state is only its size and time.
            states = [file_state(file) for file in visible_files(model) if file.is_file()]
            return [str(model.resolve()), *states]
        from huggingface_hub import hf_hub_download

        with self._loading():
            config = hf_hub_download(model, "config.json", revision=self._settings.revision)
        return [model, Path(config).parent.name]  # The hub's cache has a folder for each commit.

    @cached_property
    def _processor(self) -> Any:
        from transformers import AutoProcessor

        processor = self._load(AutoProcessor, **self._settings.processor)
        if not hasattr(processor, "image_processor") or not processor.chat_template:
            raise CxrgenError(
                f"{self._settings.model} has no chat template that takes images. Choose an "
                "instruction-tuned vision-language model, or import its reports."
            )
        images = processor.image_processor
        known = {*vars(processor), *images.valid_kwargs.__annotations__}
        if unknown := self._settings.processor.keys() - known:  # transformers would ignore them.
            raise CxrgenError(
                f"processor.{min(unknown)}: the processor of {self._settings.model} has no such "
                "setting. Its preprocessor_config.json lists those that it has."
            )
        tokenizer = processor.tokenizer
        tokenizer.padding_side = "left"  # So that every answer of a batch starts in one place.
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return processor

    @cached_property
    def _network(self) -> Any:
        from transformers import AutoModelForImageTextToText

        # A model's config can name an attention kernel, which is code from the hub too.
        options = {} if self._settings.trust_code else {"attn_implementation": None}
        network = self._load(AutoModelForImageTextToText, dtype=self._dtype, **options)
        return network.to(self._device)

    def _load(self, loader: Any, **options: object) -> Any:
        from transformers import dynamic_module_utils

        # AutoProcessor does not always pass `trust_remote_code` on, and then asks at the terminal.
        dynamic_module_utils.TIME_OUT_REMOTE_CODE = 0
        settings = self._settings
        options |= {"revision": settings.revision, "trust_remote_code": settings.trust_code}
        with self._loading():
            return loader.from_pretrained(str(settings.model), **options)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        model = self._settings.model
        try:
            yield
        except Exception as error:  # The hub's client, safetensors and each model have their own.
            if "trust_remote_code" in str(error) and not self._settings.trust_code:
                raise CxrgenError(
                    f"{model} comes with Python code, which loading it would run. If you trust "
                    "it, set the system's trust_code."
                ) from error
            cause = " ".join(str(error).split())[:400].rstrip(".")
            raise CxrgenError(
                f"{model} cannot be loaded as a vision-language model: {cause}. Check the "
                "system's `model`. A gated model needs `hf auth login`."
            ) from error


class Vlm(PromptedMethod[VlmSettings]):
    Settings = VlmSettings
    model = LocalModel

    def needs(self, settings: VlmSettings) -> Needs:
        folders = [settings.model] if isinstance(settings.model, Path) else []
        reads = settings.reads_indication
        return Needs(
            files=folders, extras=["transformers"], gpu=True, learns=False, runs=1, context=reads
        )


def _conversation(question: Question) -> list[dict[str, object]]:
    films = [{"type": "image", "image": Image.fromarray(f).convert("RGB")} for f in question.films]
    return [{"role": "user", "content": [*films, {"type": "text", "text": question.prompt}]}]

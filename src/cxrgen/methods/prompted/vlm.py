"""A vision-language model from the hub or a folder, run through transformers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Needs
from cxrgen.methods.prompted.answers import Answer, Question, opens_reasoning
from cxrgen.methods.prompted.model import Keep, PromptedMethod, PromptedModel
from cxrgen.methods.prompted.settings import VlmSettings
from cxrgen.runtime.digests import file_state
from cxrgen.runtime.store.entries import visible_files
from cxrgen.text.model_output import report_text

_REASONING_TOKEN = re.compile("think|thought|reason|channel|unused94", re.IGNORECASE)
_LAST_TAG = re.compile(r"[<\[][^<>\[\]]+[>\]](?=\s*\Z)")
_TAG_TOKENS = 8  # The most that a tag and the line break after it are split into.


class LocalModel(PromptedModel[VlmSettings]):
    """The weights are loaded only when a question has no answer yet."""

    device = "cpu"
    search: Mapping[str, float] = {"num_beams": 1}  # Arguments of `generate`. These are greedy.

    def use_device(self, device: str) -> None:
        from cxrgen.runtime.device import choose_device

        self.device = str(choose_device(device))

    def identity(self) -> object:
        settings = self.settings
        asked = ["vlm", self.version, self.dtype, settings.processor, settings.max_new_tokens]
        # Cache format 1 held a model's reasoning without these marks, so it is asked again.
        tokens = self.processor.tokenizer.get_added_vocab()
        return [*asked, *sorted(filter(_REASONING_TOKEN.search, tokens))]

    def ask(self, questions: Iterator[Question], keep: Keep) -> None:
        while batch := list(islice(questions, self.settings.batch_size)):
            for question, answer in zip(batch, self.answer(batch), strict=True):
                keep(question, answer)

    def answer(self, batch: list[Question]) -> list[Answer]:
        import torch

        processor, network = self.processor, self.network
        inputs = processor.apply_chat_template(
            [conversation(question.prompt, as_images(question)) for question in batch],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True},
        ).to(network.device, dtype=network.dtype)
        try:
            limit, search = self.settings.max_new_tokens, self.search
            tokens = network.generate(**inputs, max_new_tokens=limit, do_sample=False, **search)
        except torch.OutOfMemoryError as error:
            raise CxrgenError(
                f"{self.settings.model} ran out of GPU memory on {len(batch)} studies. Lower its "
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
        added = self.processor.tokenizer.added_tokens_decoder.values()
        return re.compile("|".join(re.escape(token.content) for token in added if token.special))

    @property
    def dtype(self) -> str:
        on_cpu = self.settings.dtype == "auto" and self.device == "cpu"
        return "float32" if on_cpu else self.settings.dtype

    @cached_property
    def version(self) -> list[str]:
        """What identifies the weights, so that two versions' answers are never mixed."""
        model = self.settings.model
        if isinstance(model, Path):
            # The path is included, since a large file's state is only its size and time.
            states = [file_state(file) for file in visible_files(model) if file.is_file()]
            return [str(model.resolve()), *states]
        from huggingface_hub import hf_hub_download

        with self._loading():
            config = hf_hub_download(model, "config.json", revision=self.settings.revision)
        return [model, Path(config).parent.name]  # The hub's cache has a folder for each commit.

    @cached_property
    def processor(self) -> Any:
        from transformers import AutoProcessor

        processor = self._load(AutoProcessor, **self.settings.processor)
        if not hasattr(processor, "image_processor") or not processor.chat_template:
            raise CxrgenError(
                f"{self.settings.model} has no chat template that takes images. Choose an "
                "instruction-tuned vision-language model, or import its reports."
            )
        images = processor.image_processor
        known = {*vars(processor), *images.valid_kwargs.__annotations__}
        if unknown := self.settings.processor.keys() - known:  # transformers would ignore them.
            raise CxrgenError(
                f"processor.{min(unknown)}: the processor of {self.settings.model} has no such "
                "setting. Its preprocessor_config.json lists those that it has."
            )
        tokenizer = processor.tokenizer
        tokenizer.padding_side = "left"  # So that every answer of a batch starts in one place.
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return processor

    @cached_property
    def network(self) -> Any:
        return self.load_network()

    def load_network(self) -> Any:
        from transformers import AutoModelForImageTextToText

        # A model's config can name an attention kernel, which is code from the hub too.
        options = {} if self.settings.trust_code else {"attn_implementation": None}
        network = self._load(AutoModelForImageTextToText, dtype=self.dtype, **options)
        return network.to(self.device)

    def _load(self, loader: Any, **options: object) -> Any:
        from transformers import dynamic_module_utils

        # AutoProcessor does not always pass `trust_remote_code` on, and then asks at the terminal.
        dynamic_module_utils.TIME_OUT_REMOTE_CODE = 0
        settings = self.settings
        options |= {"revision": settings.revision, "trust_remote_code": settings.trust_code}
        with self._loading():
            return loader.from_pretrained(str(settings.model), **options)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        model = self.settings.model
        try:
            yield
        except Exception as error:  # The hub's client, safetensors and each model have their own.
            if "trust_remote_code" in str(error) and not self.settings.trust_code:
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


def as_images(question: Question) -> list[Image.Image]:
    return [Image.fromarray(film).convert("RGB") for film in question.films]


def conversation(prompt: str, images: Sequence[Image.Image | None]) -> list[dict[str, object]]:
    """None stands for an image that is given apart."""
    films = [{"type": "image"} | ({"image": image} if image else {}) for image in images]
    return [{"role": "user", "content": [*films, {"type": "text", "text": prompt}]}]

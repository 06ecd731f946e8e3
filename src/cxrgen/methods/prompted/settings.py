"""What a vision-language model is asked of a study, and which model it is."""

import re
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, JsonValue, PositiveInt

from cxrgen.cohorts.task import Task
from cxrgen.methods.prompted.answers import Question

_INSTRUCTIONS = {
    "findings": "Describe the findings on this chest X-ray in a few short sentences: "
    "the heart, lungs, pleura and bones.",
    "impression": "Give your impression of this chest X-ray in one or two short sentences.",
    "both": "Describe the findings on this chest X-ray in a few short sentences: "
    "the heart, lungs, pleura and bones. End with your impression.",
}
_NO_INDICATION = "none given"
_INDICATION = re.compile(r"\{+\s*indication\s*\}+", re.IGNORECASE)
# The first bracket of what a tokeniser may take for a control token: <image>, <|im_end|>, [INST].
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z_]+\])")


class PromptSettings(Task):
    prompt: Annotated[str, Field(pattern=r"\S")] | None = None  # None follows the task.
    views: Literal["frontal", "both"] = "frontal"
    image_size: Annotated[int, Field(ge=16, le=4096)] = 512
    max_new_tokens: PositiveInt = 256

    @property
    def template(self) -> str:
        if self.prompt:
            return self.prompt
        indication = "\nIndication: {indication}" if self.context else ""
        return f"You are a radiologist. {_INSTRUCTIONS[self.target]}{indication}"

    @property
    def wants_indication(self) -> bool:
        return bool(_INDICATION.search(self.template))

    @property
    def reads_indication(self) -> bool:
        return self.wants_indication and "indication" in self.context

    def question(self, films: NDArray[np.uint8], indication: str) -> Question:
        """`films` are a study's two. A study with one film has it in both places."""
        frontal, lateral = films
        both = self.views == "both" and not np.array_equal(frontal, lateral)
        prompt = write_prompt(self.template, indication if self.reads_indication else "")
        return Question(prompt, [frontal, lateral] if both else [frontal])


def write_prompt(template: str, indication: str) -> str:
    """Fill in `{indication}`, which is the template's only field."""
    indication = " ".join(indication.split()) or _NO_INDICATION
    return as_plain_text(_INDICATION.sub(lambda _: indication, template))


def as_plain_text(text: str) -> str:
    """A space breaks each control token, which could otherwise end the turn or stand for a film."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", text)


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

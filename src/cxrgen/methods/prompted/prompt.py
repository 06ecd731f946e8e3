"""The words that a vision-language model is given beside a study's films."""

import re
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from cxrgen.cohorts.task import Task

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
    """What `vlm` and `served` share."""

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


def write_prompt(template: str, indication: str) -> str:
    """Nothing but `{indication}` has a meaning, and nothing in the indication has any.

    A space breaks each control token, which could otherwise end the turn or stand for a film.
    """
    indication = " ".join(indication.split()) or _NO_INDICATION
    return _CONTROL_TOKEN.sub(r"\g<0> ", _INDICATION.sub(lambda _: indication, template))

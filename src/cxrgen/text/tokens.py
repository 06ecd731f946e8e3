"""The tokens of early stopping and rewards, which scoring can use too."""

import re

_DROPPED = re.compile(r"[^\w\s.]|_")
_R2GEN_TOKEN = re.compile(r"\d+(?:\.\d+)+\w*|\w+|\.")


def r2gen_tokens(text: str) -> list[str]:
    """Lower-case words and full stops. Other punctuation is deleted, so "X-ray" is "xray".

    A decimal point stays inside its number, where it cannot match the end of a sentence.
    """
    return _R2GEN_TOKEN.findall(_DROPPED.sub("", text.lower()))

"""A frozen vision tower's outputs, computed once for each film and kept in the source's cache."""

import inspect
import io
from collections.abc import Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutputWithPooling

from cxrgen.runtime.digests import digest
from cxrgen.runtime.shards import Shard, row_digest

Arguments = dict[str, Any]
# What the language model reads of a tower's output. Only Qwen3-VL and its kin have the second.
_READ = ("pooler_output", "deepstack_features")


def cache_vision(network: Any, cache: Path, name: str) -> None:
    """Put the cache in front of `get_image_features`, which training and generating both call.

    `name` identifies the tower's weights. A model without that method is left as it is.
    """
    owner = network.base_model
    takes_outputs = "mm_encoder_outputs" in inspect.signature(network.forward).parameters
    if not (takes_outputs and hasattr(owner, "get_image_features")):
        return
    tower, shard = owner.get_image_features, Shard(cache, name)
    names = [name for name in inspect.signature(tower).parameters if name != "kwargs"]

    def read(film: Arguments) -> Any:
        key = digest({name: _described(value) for name, value in film.items()})
        if stored := shard.get(key):
            return torch.load(io.BytesIO(stored), weights_only=True)
        # One film at a time, so that rounding does not depend on the rest of the batch.
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            output = tower(**film, return_dict=True)
        kept, stream = {name: vars(output).get(name) for name in _READ}, io.BytesIO()
        torch.save(kept, stream)
        shard.add({key: np.frombuffer(stream.getvalue(), np.uint8)})
        return kept

    @wraps(tower)  # `generate` reads the signature.
    def cached(*values: Any, **named: Any) -> Any:
        given = dict(zip(names, values, strict=False)) | named
        films = _by_film({name: given[name] for name in names if given.get(name) is not None})
        if not films:
            return tower(*values, **named)
        pooled, deep = zip(*(read(film).values() for film in films), strict=True)
        output = BaseModelOutputWithPooling(pooler_output=_joined(pooled))
        if deep[0] is not None:
            output["deepstack_features"] = list(map(_joined, zip(*deep, strict=True)))
        return output

    owner.get_image_features = cached


def _by_film(batch: Arguments) -> list[Arguments]:
    """A call's arguments for each film or study. There are none if the layout is an unknown one."""
    parts = {name: value.split(1) for name, value in batch.items() if isinstance(value, Tensor)}
    if "image_grid_thw" in batch:  # The patches of all films stand in one list.
        sizes = batch["image_grid_thw"].prod(dim=1).tolist()
        parts["pixel_values"] = batch["pixel_values"].split(sizes)
    if "pixel_values" not in parts or len(set(map(len, parts.values()))) != 1:
        return []
    return [
        batch | dict(zip(parts, film, strict=True)) for film in zip(*parts.values(), strict=True)
    ]


def _described(value: Any) -> object:
    if not isinstance(value, Tensor):
        return repr(value)
    # Training is given pixels in fp32, and generating in the network's own type.
    rounded = value.bfloat16().view(torch.int16) if value.is_floating_point() else value
    return [value.shape, row_digest(rounded.numpy())]


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], Tensor):
        return torch.cat(list(parts))
    return [tensor for part in parts for tensor in part]

"""A pretrained language model's folder, fetched once so that training needs no network."""

from pathlib import Path

import torch
from safetensors.torch import save_file

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.errors import CxrgenError
from cxrgen.models.settings import Gpt2Shape
from cxrgen.models.transformer.pieces import END_OF_TEXT, TOKENIZER_FILE
from cxrgen.training.weights import WEIGHTS_FILE

FORMAT_VERSION = 1
SHAPE_FILE = "shape.json"
# The shared transformer layers can stand in only for a model with these options.
_GPT2 = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
}


def store_language_model(name: str, folder: Path) -> None:
    """From the Hugging Face hub, or from a folder that transformers saved."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        for setting, wanted in _GPT2.items():
            if (found := getattr(config, setting)) != wanted:
                raise ValueError(f"its {setting} is {found}, and GPT-2's is {wanted}")
        # A config can name an attention kernel, which is code from the hub too.
        model, loading = AutoModel.from_pretrained(
            name, dtype=torch.float32, attn_implementation=None, output_loading_info=True
        )
        if loading["missing_keys"]:
            raise ValueError(f"its checkpoint holds no '{min(loading['missing_keys'])}'")
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        if None in map(tokenizer.token_to_id, (END_OF_TEXT, ".")):
            raise ValueError("it lacks GPT-2's tokeniser")
    except Exception as error:  # The hub client, transformers and torch each raise different kinds.
        raise CxrgenError(
            f"The language model '{name}' could not be loaded. Set language_model.name to a GPT-2 "
            f"on the Hugging Face hub, or to its folder. ({error})"
        ) from error
    shape = Gpt2Shape(
        size=config.n_embd,
        layers=config.n_layer,
        heads=config.n_head,
        feed_forward=config.n_inner or 4 * config.n_embd,
        positions=config.n_positions,
        epsilon=config.layer_norm_epsilon,
    )
    with atomic_path(folder) as draft:
        draft.mkdir()
        save_file(model.state_dict(), draft / WEIGHTS_FILE)
        tokenizer.save(str(draft / TOKENIZER_FILE))
        write_json(shape.model_dump(), FORMAT_VERSION, draft / SHAPE_FILE)


def read_shape(folder: Path) -> Gpt2Shape:
    with read_json(folder / SHAPE_FILE, FORMAT_VERSION, f"Delete {folder}.") as (_, fields):
        return Gpt2Shape(**fields)

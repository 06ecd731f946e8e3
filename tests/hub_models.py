"""Tiny models with random weights, in folders as transformers saves them."""

import json

import torch

_TRANSFORMER = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
_VIT = {**_TRANSFORMER, "intermediate_size": 8, "image_size": 32, "patch_size": 8}
# By model type: its config, and the side of its last map.
VISION = {
    "vit": (_VIT, 4),
    "dinov2_with_registers": (_VIT, 4),
    "vit_mae": (_VIT, 4),
    "siglip": ({"vision_config": _VIT, "text_config": {**_TRANSFORMER, "vocab_size": 9}}, 4),
    "swin": (
        {"image_size": 32, "embed_dim": 6, "depths": [1, 1], "num_heads": [1, 2], "window_size": 4},
        4,
    ),
    "resnet": ({"embedding_size": 4, "hidden_sizes": [4, 8], "depths": [1, 1]}, 4),
}
MEAN, STD = 0.3, 0.2


def write_vision_model(folder, model_type):
    """Its preprocessor reads 32 pixels a side."""
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(3)
    model = AutoModel.from_config(AutoConfig.for_model(model_type, **VISION[model_type][0]))
    model.save_pretrained(folder)
    preprocessor = {
        "image_processor_type": "BitImageProcessor",
        "size": {"shortest_edge": 40},
        "crop_size": {"height": 32, "width": 32},
        "image_mean": [MEAN] * 3,
        "image_std": [STD] * 3,
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessor))
    return model.eval()


def write_gpt2(folder, texts):
    """Its tokeniser has so few merges that words fall into pieces."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    learnt = ByteLevelBPETokenizer()
    learnt.train_from_iterator(texts, 268, 1, False, ["<|endoftext|>"])
    folder.mkdir()
    learnt.save(str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json")).save_pretrained(folder)
    torch.manual_seed(3)
    shape = {"n_embd": 12, "n_layer": 2, "n_head": 2, "n_positions": 64, "vocab_size": 268}
    model = GPT2LMHeadModel(GPT2Config(**shape, bos_token_id=0, eos_token_id=0))
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    model.save_pretrained(folder)
    return model.eval()

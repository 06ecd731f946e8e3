import pytest
import torch
import transformers

from cxrgen.methods.tuned.vision_cache import cache_vision

pytestmark = pytest.mark.xdist_group("tuned")
IMAGE, WORDS = 3, 12
SIZES = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
}
TEXT = SIZES | {"vocab_size": WORDS, "num_key_value_heads": 2, "head_dim": 8, "pad_token_id": 0}
VISION = SIZES | {"image_size": 8, "patch_size": 4}


def idefics3(films):
    text = TEXT | {"model_type": "llama"}
    config = transformers.Idefics3Config(
        vision_config=VISION, text_config=text, image_token_id=IMAGE, scale_factor=1, pad_token_id=0
    )
    return config, {"pixel_values": films[:, None]}


def llava(films):
    config = transformers.LlavaConfig(
        vision_config=VISION, text_config=TEXT, image_token_index=IMAGE, vision_feature_layer=-1
    )
    return config, {"pixel_values": films}


def gemma3(films):
    config = transformers.Gemma3Config(
        vision_config=VISION, text_config=TEXT, image_token_index=IMAGE, mm_tokens_per_image=4
    )
    return config, {"pixel_values": films}


def qwen3_vl(films):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "depth": 2}
    vision |= {"patch_size": 2, "temporal_patch_size": 1, "out_hidden_size": 16}
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
    config = transformers.Qwen3VLConfig(
        vision_config=vision | {"deepstack_visual_indexes": [0], "num_position_embeddings": 16},
        text_config=TEXT | {"num_hidden_layers": 2, "rope_parameters": rope},
        image_token_id=IMAGE,
    )
    return config, {
        "pixel_values": films.reshape(-1, 12),
        "image_grid_thw": torch.tensor([[1, 4, 4]] * len(films)),
        "mm_token_type_ids": (tokens(films) == IMAGE).long(),
    }


def tokens(films):
    return torch.tensor([[5, *[IMAGE] * 4, 6]] * len(films))


def build(family, films):
    torch.manual_seed(0)
    network = transformers.AutoModelForImageTextToText.from_config(family(films)[0]).eval()
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return network


@pytest.mark.parametrize("family", [idefics3, llava, gemma3, qwen3_vl])
def test_a_film_is_read_once_and_gives_what_the_tower_would(family, tmp_path):
    films = torch.randn(3, 3, 8, 8, generator=torch.Generator().manual_seed(0))

    def outputs(network, rows):
        given = {"input_ids": tokens(rows), **family(films[rows])[1]}
        return network(**given).logits, network.generate(**given, max_new_tokens=3)

    def with_cache(rows):
        network, passes = build(family, films), []
        network.get_encoder("image").register_forward_hook(lambda *_: passes.append(1))
        cache_vision(network, tmp_path, "tiny")
        expected = outputs(build(family, films), rows)
        torch.testing.assert_close(outputs(network, rows), expected, atol=1e-4, rtol=1e-4)
        assert not torch.allclose(expected[0][0], expected[0][-1], atol=1e-3)
        return len(passes)

    assert [with_cache([0, 0, 1]), with_cache([2, 1, 0]), with_cache([1, 2])] == [2, 1, 0]
    (rows,) = tmp_path.glob("*/*.rows")
    rows.write_bytes(rows.read_bytes()[:-1])
    assert with_cache([1, 2]) == 1

"""Vision-language models with few and random weights."""

CONTROLS = ["<pad>", "<unk>", "<image>", "<fake_token_around_image>", "<global-img>"]
END = "<end_of_utterance>"
CHAT = (
    "{% for message in messages %}{% for part in message.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }}"
    "{% endfor %}<end_of_utterance>{% endfor %}"
)


def _tokenizer(controls, words, **special):
    import tokenizers
    import transformers

    vocabulary = {word: index for index, word in enumerate([*controls, END, *words])}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    splitter.normalizer = tokenizers.normalizers.Lowercase()
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    splitter.add_special_tokens([*controls, END])
    return vocabulary, transformers.PreTrainedTokenizerFast(
        tokenizer_object=splitter, pad_token="<pad>", unk_token="<unk>", eos_token=END, **special
    )


def write_gemma(folder, words):
    """A folder in Gemma 3's layout, whose weights have other names on disk than in memory."""
    import torch
    import transformers

    marks = {"boi_token": "<boi>", "eoi_token": "<eoi>", "image_token": "<image>"}
    controls = ["<pad>", "<unk>", *marks.values()]
    vocabulary, tokenizer = _tokenizer(controls, words, extra_special_tokens=marks)
    sizes = {"hidden_size": 32, "intermediate_size": 32}
    sizes |= {"num_attention_heads": 2, "num_hidden_layers": 1}
    text = {"vocab_size": len(vocabulary), "num_key_value_heads": 2, "head_dim": 16}
    config = transformers.Gemma3Config(
        vision_config=sizes | {"image_size": 16, "patch_size": 8},
        text_config=sizes | text | {"pad_token_id": 0, "eos_token_id": vocabulary[END]},
        mm_tokens_per_image=4,
        **{f"{name}_index": vocabulary[token] for name, token in marks.items()},
    )
    torch.manual_seed(0)
    transformers.Gemma3ForConditionalGeneration(config).save_pretrained(folder)
    images = transformers.Gemma3ImageProcessor(size={"height": 16, "width": 16})
    template = CHAT.replace("<image>", "<boi>")
    transformers.Gemma3Processor(images, tokenizer, template, 4).save_pretrained(folder)
    return folder


def write_vlm(folder, words, template=CHAT, size=16, spread=0.5):
    """A folder in SmolVLM's layout."""
    import torch
    import transformers

    vocabulary, tokenizer = _tokenizer(CONTROLS, words)
    side = {"longest_edge": 16}
    images = transformers.Idefics3ImageProcessor(
        size=side, max_image_size=side, do_image_splitting=False
    )
    sizes = {"hidden_size": size, "intermediate_size": size, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 1, "initializer_range": spread}
    ends = {"eos_token_id": vocabulary[END], "pad_token_id": 0}
    config = transformers.Idefics3Config(
        vision_config={"image_size": 16, "patch_size": 4, **sizes},
        text_config={"model_type": "llama", "vocab_size": len(vocabulary), **sizes, **ends},
        image_token_id=vocabulary["<image>"],
        scale_factor=2,
        pad_token_id=0,
    )
    torch.manual_seed(0)
    network = transformers.Idefics3ForConditionalGeneration(config)
    network.generation_config = transformers.GenerationConfig(
        **ends, suppress_tokens=list(range(len(CONTROLS)))
    )
    network.save_pretrained(folder)
    transformers.Idefics3Processor(images, tokenizer, 4, template).save_pretrained(folder)
    return folder

"""Stand-ins for pretrained BERTs: the real layouts, with few and random weights."""

import torch
import transformers

WORDS = "the heart is normal large no small left right effusion edema lungs are clear there a . ,"
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split()]
REFERENCES = [
    "The heart is large. There is a small left effusion.",
    "The lungs are clear. No effusion.",
    "There is edema, no effusion. The heart is normal.",
]
REPORTS = ["There is a right effusion.", "The lungs are clear. No effusion.", "The heart is large."]


def save_bert(folder, kind="BertModel", seed=0, **settings):
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    settings = {"num_hidden_layers": 2, "initializer_range": 0.5, **sizes, **settings}
    config = transformers.BertConfig(vocab_size=len(VOCABULARY), **settings)
    model = getattr(transformers, kind)(config)
    model.save_pretrained(folder)
    vocabulary = {word: index for index, word in enumerate(VOCABULARY)}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder)
    return model


def save_chexbert(file, bert, classes=None):
    """With `classes`, each of the 14 classifiers gives its class whatever it reads."""
    weights = {f"module.bert.{name}": each for name, each in bert.state_dict().items()}
    for head, size in enumerate([4] * 13 + [2]):
        bias = torch.zeros(size) if classes is None else 1000 * torch.eye(size)[classes[head]]
        weights[f"module.linear_heads.{head}.weight"] = torch.randn(size, 16)
        weights[f"module.linear_heads.{head}.bias"] = bias
    torch.save({"epoch": 1, "model_state_dict": weights, "optimizer_state_dict": {}}, file)
    return file

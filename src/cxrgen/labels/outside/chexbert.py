"""CheXbert (Smit et al. 2020): BERT with a classifier for each observation."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from huggingface_hub import hf_hub_download
from torch import nn
from transformers import BertConfig, BertModel, BertTokenizer

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, OBSERVATIONS, POSITIVE, UNCERTAIN
from cxrgen.labels.outside.imported_labels import labels_at
from cxrgen.text.markup import clean_report

HUB_REPOSITORY, HUB_FILE = "StanfordAIMI/RRG_scorers", "chexbert.pth"
BERT = "google-bert/bert-base-uncased"
# The order of its classifiers. Opacity precedes lesion, unlike in the CheXpert labeler.
HEADS = (*OBSERVATIONS[1:3], "Lung Opacity", "Lung Lesion", *OBSERVATIONS[5:], NO_FINDING)
CLASSES = (None, POSITIVE, NEGATIVE, UNCERTAIN)  # No Finding has only the first two.
MAX_TOKENS, BATCH_SIZE = 512, 16


class CheXbert(nn.Module):
    """The attributes are named as in the published checkpoint."""

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.bert = BertModel(config)
        self.linear_heads = nn.ModuleList(
            nn.Linear(config.hidden_size, 2 if name == NO_FINDING else 4) for name in HEADS
        )

    def forward(self, **tokens: torch.Tensor) -> torch.Tensor:
        """Each observation's class, [reports, 14], from the first token and not the pooler."""
        first = self.bert(**tokens).last_hidden_state[:, 0]
        return torch.stack([head(first).argmax(dim=1) for head in self.linear_heads], dim=1)


def label_with_chexbert(
    texts: Sequence[str], checkpoint: Path | None = None, bert_folder: Path | None = None
) -> pd.DataFrame:
    """A row per text. An empty text gets empty labels."""
    lines = [clean_report(text) for text in texts]
    distinct = sorted(set(lines) - {""}, key=lambda line: (len(line), line))  # So as to pad little.
    tokenizer, model = _load(checkpoint, bert_folder)
    rows = []
    for start in range(0, len(distinct), BATCH_SIZE):
        batch = distinct[start : start + BATCH_SIZE]
        tokens = tokenizer(
            batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        rows += model(**tokens.to(model.bert.device)).tolist()
    values = [[CLASSES[chosen] for chosen in row] for row in rows]
    labels = pd.DataFrame(values, columns=HEADS).astype("Int8")[list(OBSERVATIONS)]
    row_of = {line: row for row, line in enumerate(distinct)}
    return labels_at(labels, [row_of.get(line) for line in lines])


def _load(checkpoint: Path | None, bert_folder: Path | None) -> tuple[Any, CheXbert]:
    try:
        file = checkpoint or hf_hub_download(HUB_REPOSITORY, HUB_FILE)
        stored = torch.load(file, map_location="cpu", weights_only=True)["model_state_dict"]
        # It was saved from several GPUs, and some releases of transformers saved a constant too.
        weights = {
            re.sub(r"^module\.", "", name): weight
            for name, weight in stored.items()
            if not name.endswith(".position_ids")
        }
        tokenizer = BertTokenizer.from_pretrained(bert_folder or BERT)
        # A config can name an attention kernel, which is code from the hub too.
        model = CheXbert(BertConfig.from_pretrained(bert_folder or BERT, attn_implementation=None))
        model.load_state_dict(weights)
        if len(tokenizer) != model.bert.config.vocab_size:  # Else every word would be unknown.
            raise ValueError(f"{bert_folder or BERT} lacks its vocab.txt")
    except Exception as error:  # The hub client, transformers and torch each raise their own kinds.
        raise CxrgenError(
            f"CheXbert could not be loaded from {checkpoint or 'the Hugging Face hub'}. Set "
            f"`checkpoint` to the file {HUB_FILE} and, without a network, `bert_folder` to a "
            f"folder with the config.json and vocab.txt of {BERT}. "
            f"({type(error).__name__}: {error!s:.300})"
        ) from error
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return tokenizer, model.to(device).eval().requires_grad_(False)

"""A language model's tokeniser as a vocabulary, which rewards and decoding treat as any other."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from cxrgen.errors import CxrgenError
from cxrgen.models.interfaces import NO_TOKEN
from cxrgen.runtime.extras import require_extra
from cxrgen.text.sentences import split_sentences
from cxrgen.text.vocabulary import EOS, SPECIAL_TOKENS, UNKNOWN, Report, Vocabulary

END_OF_TEXT = "<|endoftext|>"
TOKENIZER_FILE = "tokenizer.json"
PROMPT_TOKENS = 64


class PieceVocabulary(Vocabulary):
    """Its tokens are pieces of words. EOS is a sentence's full stop, and BOS ends the text."""

    def __init__(self, tokens: Sequence[str], tokenizer: str) -> None:
        """`tokenizer` is the content of its tokenizer.json."""
        require_extra("transformers", "The decoder gpt2")
        from tokenizers import Tokenizer

        super().__init__(tokens)
        try:
            self.source, self.tokenizer = tokenizer, Tokenizer.from_str(tokenizer)
        except Exception as error:  # It raises no narrower kind.
            raise CxrgenError(f"The model's tokenizer.json is damaged: {error}") from error
        self.tokenizer.encode_special_tokens = True  # A report that spells one out stays text.

    @classmethod
    def of_reports(cls, texts: Iterable[str], folder: Path) -> Self:
        """The pieces in these texts, by the tokeniser in a language model's folder."""
        tokenizer = (folder / TOKENIZER_FILE).read_text(encoding="utf-8")
        split = cls(SPECIAL_TOKENS, tokenizer)._split
        pieces = {piece for text in texts for sentence in split(text) for piece in sentence}
        return cls([*SPECIAL_TOKENS, *sorted(pieces)], tokenizer)

    @classmethod
    def read(cls, path: Path) -> Self:
        tokenizer = path.with_name(TOKENIZER_FILE).read_text(encoding="utf-8")
        return cls(Vocabulary.read(path).tokens, tokenizer)

    def write(self, path: Path) -> None:
        super().write(path)
        path.with_name(TOKENIZER_FILE).write_text(self.source, encoding="utf-8")

    def piece_ids(self) -> list[int]:
        """The language model's id of each token."""
        pieces = [END_OF_TEXT, ".", END_OF_TEXT, *self.tokens[len(SPECIAL_TOKENS) :]]
        ids = self.tokenizer.get_vocab()
        return [ids[piece] for piece in pieces]

    def encode(self, text: str) -> Report:
        return [[self._ids.get(piece, UNKNOWN) for piece in pieces] for pieces in self._split(text)]

    def prompts(self, texts: Sequence[str]) -> Tensor:
        """The texts as an Encoding's `prompt`. Pieces not seen in training are left out."""
        reports = (self.encode(text) for text in texts)
        rows = [
            [token for words in report for token in (*words, EOS) if token != UNKNOWN]
            for report in reports
        ]
        cut = [torch.tensor(row[:PROMPT_TOKENS], dtype=torch.long) for row in rows]
        return pad_sequence(cut, batch_first=True, padding_value=NO_TOKEN, padding_side="left")

    def decode(self, report: Report) -> str:
        sentences = filter(None, (" ".join(self.spell(words).split()) for words in report))
        return " ".join(text if text.endswith(tuple(".?!")) else f"{text}." for text in sentences)

    def spell(self, words: Sequence[int]) -> str:
        """The text of these pieces, with the space that a word's first piece starts with."""
        return str(self.tokenizer.decoder.decode([self.tokens[word] for word in words]))

    def _split(self, text: str) -> list[list[str]]:
        sentences = (f" {sentence.removesuffix('.')}" for sentence in split_sentences(text))
        return [self.tokenizer.encode(line, add_special_tokens=False).tokens for line in sentences]

"""Beam search over the tokens of a word loop, for all of a batch's rows at once.

Each row keeps `beam` unfinished drafts. A draft that ends counts only if it is among that step's
`beam` likeliest, so a beam of 1 is greedy decoding. A row is done when `beam` drafts have ended
and none that goes on has a better score yet.
"""

from collections.abc import Callable
from itertools import count

import torch
from torch import Tensor

from cxrgen.models.settings import Decoding
from cxrgen.text.vocabulary import BOS, EOS, UNKNOWN

# Tensors whose first axis is the rows.
Rows = tuple[Tensor, ...]
# From the last tokens, the context and the state: the next token's logits, and the next state.
Predict = Callable[[Tensor, Rows, Rows], tuple[Tensor, Rows]]
# What a banned token costs. It is finite, so that a draft with no other way on still ends.
BAN = 1e4


def advance(
    tokens: Tensor, sentence: Tensor, word: Tensor, max_sentences: int, max_words: int
) -> tuple[Tensor, Tensor, Tensor]:
    """After `tokens`: what the next step reads, its sentence, and its place in that sentence."""
    ended = (tokens == EOS) | (word == max_words - 1)
    sentence = (sentence + ended).masked_fill(tokens == BOS, max_sentences)
    return tokens.masked_fill(ended, EOS), sentence, (word + 1).masked_fill(ended, 0)


def beam_search(
    predict: Predict,
    start: tuple[Rows, Rows],
    rows: Tensor,
    limits: tuple[int, int],
    decoding: Decoding,
) -> Rows:
    """Each row's best draft, as columns: token, log-probability, row, sentence and word.

    `start` is the context and the first state, and `limits` the most sentences and words.
    """
    beam, device = decoding.beam, rows.device
    context, state = (take(part, rows.repeat_interleave(beam)) for part in start)
    tokens = torch.full((len(rows) * beam,), BOS, device=device)
    sentence, word = torch.zeros_like(tokens), torch.zeros_like(tokens)
    # For each draft and step: the token, its sentence and its place; and its log-probability.
    path = tokens.new_empty(len(tokens), 0, 3)
    log_ps = torch.empty(len(tokens), 0, device=device)
    totals = torch.full((len(rows), beam), -torch.inf, device=device)
    totals[:, 0] = 0
    best_score, ended = totals.new_full((len(rows),), -torch.inf), torch.zeros_like(rows)
    best: dict[int, tuple[Tensor, Tensor]] = {}
    for length in count(1):
        logits, state = predict(tokens, context, state)
        log_probabilities = logits.log_softmax(dim=1)
        options = totals.view(-1, 1) + _with_bans(log_probabilities, path[:, :, 0], decoding)
        # A draft has one token that ends it, so twice the beam leaves a whole beam to go on.
        totals, chosen = options.view(len(rows), -1).topk(2 * beam, dim=1)
        first = beam * torch.arange(len(rows), device=device)[:, None]
        parents, tokens = first + chosen // logits.shape[1], chosen % logits.shape[1]
        steps = torch.stack([tokens, sentence[parents], word[parents]], dim=2)
        path = torch.cat([path[parents], steps[:, :, None]], dim=2)
        log_ps = torch.cat([log_ps[parents], log_probabilities[parents, tokens, None]], dim=2)
        tokens, sentence, word = advance(tokens, sentence[parents], word[parents], *limits)

        finished, scale = sentence >= limits[0], length**decoding.length_penalty
        scores = totals.masked_fill(~finished, -torch.inf)[:, :beam] / scale
        score, rank = scores.max(dim=1)
        for place in (score > best_score).nonzero().flatten().tolist():
            winner = place, int(rank[place])
            best[int(rows[place])] = path[winner].clone(), log_ps[winner].clone()
        best_score, ended = best_score.maximum(score), ended + scores.isfinite().sum(dim=1)

        totals, ranks = totals.masked_fill(finished, -torch.inf).topk(beam, dim=1)
        hopeful = (ended < beam) | (totals[:, 0] / scale > best_score)
        going = (hopeful & totals[:, 0].isfinite()).nonzero().squeeze(1)
        if len(going) == 0:
            break
        if len(going) < len(rows):
            context = take(context, (first[going] + torch.arange(beam, device=device)).flatten())
        rows, totals, best_score, ended = take((rows, totals, best_score, ended), going)
        parents, tokens, sentence, word, path, log_ps = (
            column[going[:, None], ranks[going]].flatten(0, 1)
            for column in (parents, tokens, sentence, word, path, log_ps)
        )
        state = take(state, parents)

    paths, best_log_ps = zip(*best.values(), strict=True)
    owners = torch.tensor([row for row, (draft, _) in best.items() for _ in range(len(draft))])
    tokens, sentence, word = torch.cat(paths).unbind(dim=1)
    return tokens, torch.cat(best_log_ps), owners.to(device), sentence, word


def _with_bans(log_probabilities: Tensor, written: Tensor, decoding: Decoding) -> Tensor:
    """Subtract BAN from a token that would end a report too soon, or repeat an n-gram."""
    costs, length, size = torch.zeros_like(log_probabilities), written.shape[1], decoding.no_repeat
    if size and length >= size:
        grams = written.unfold(1, size, 1)
        continued = (grams[:, :, :-1] == written[:, None, length - size + 1 :]).all(dim=2)
        draft, gram = (continued & (grams[:, :, -1] > UNKNOWN)).nonzero().unbind(dim=1)
        costs[draft, grams[draft, gram, -1]] = BAN
    if length < decoding.min_length:
        costs[:, BOS] = BAN
    return log_probabilities - costs


def take(tensors: Rows, rows: Tensor | slice | None) -> Rows:
    return tuple(tensor[rows] for tensor in tensors)

"""Whether a text was understood well enough to be called normal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cxrgen.labels.engine.asides import Aside, Kind
from cxrgen.labels.engine.phrases import END, PhraseIndex, Span, positions_in, words_before
from cxrgen.labels.engine.rule_files import EvidenceFile, words_in
from cxrgen.labels.engine.scopes import FOR_FINDINGS, Scopes, value_under
from cxrgen.labels.engine.segments import LIST_JOINTS, Cue, Effect, Joint, Segmenter, Sentence
from cxrgen.labels.observations import NEGATIVE, POSITIVE, UNCERTAIN

_DENIALS = frozenset({"no", "not", "without", "cannot"})
_REMEMBERED_SENTENCES = 20_000
# The most words between a negation and what it negates.
_GAP = 6


@dataclass(frozen=True, slots=True)
class MatchedSentence:
    """A sentence's words, and what the labeler's phrases found in them."""

    words: tuple[str, ...]
    findings: tuple[Span, ...]
    has_device: bool


@dataclass(frozen=True, slots=True)
class _Weight:
    """What one sentence adds to the case that a film is normal, or takes from it."""

    gives_verdict: bool
    # Whether the sentence names a finding outside an aside.
    names_finding: bool
    refuses: bool
    # Whether the sentence says that the film, or a part of the chest, cannot be read.
    is_blind: bool
    # Words that state something wrong though they name no known finding, with their value.
    claim: tuple[str, int] | None
    # The names of findings that an aside leaves open, and of those that it denies.
    unjudged: tuple[str, ...]
    denied: frozenset[str]


class EvidenceRules:
    """`rule_words` are all the words that the other rule files use."""

    def __init__(self, file: EvidenceFile, segmenter: Segmenter, rule_words: Iterable[str]) -> None:
        self._file, self._segmenter, self._scopes = file, segmenter, Scopes(segmenter)
        grammar = segmenter.grammar
        self._verdicts = grammar.verdicts
        self._harmless = (
            frozenset(words_in(grammar) - file.pointers)
            .union(file.places, file.topics, file.harmless, file.remarks, file.denials, [END])
            .difference(file.alarms)
        )
        self._known = self._harmless.union(rule_words, file.pointers, file.alarms)
        self._pointers = file.places | file.pointers | file.foreign | grammar.sightings
        self._topics = file.topics - {"chest"}
        self._endings = tuple(file.endings)
        self._refusals, self._negations, self._poor_films = (
            PhraseIndex({None: cues}) for cues in (file.refusals, file.negations, file.poor_films)
        )
        self._weight = lru_cache(_REMEMBERED_SENTENCES)(self._weigh)

    def is_foreign(self, statements: Sequence[MatchedSentence]) -> bool:
        """Whether the text has foreign words, and either many of them or many unknown ones."""
        if all(self._file.foreign.isdisjoint(statement.words) for statement in statements):
            return False
        words = [word for statement in statements for word in statement.words if is_word(word)]
        foreign = sum(word in self._file.foreign for word in words)
        known = sum(word in self._known and word not in ("no", "a") for word in words)
        return 2 * known <= len(words) or (foreign > 1 and 3 * foreign >= len(words))

    def is_about_a_film(self, statements: Sequence[MatchedSentence]) -> bool:
        """Whether the text has a verdict, or has no refusal and names a finding or body part."""
        weights = [self._weight(statement) for statement in statements]
        if not any(weight.refuses for weight in weights) and (
            any(weight.names_finding for weight in weights)
            or any(self._is_located(statement.words) for statement in statements)
        ):
            return True
        return any(weight.gives_verdict and not weight.refuses for weight in weights)

    def has_grounds(self, statements: Sequence[MatchedSentence]) -> bool:
        """Whether the text has a verdict, or has no refusal and names a finding or a device.

        If it says that something cannot be read, it needs a verdict on the lungs or the whole film.
        """
        weights = [self._weight(statement) for statement in statements]
        verdicts = [
            statement
            for statement, weight in zip(statements, weights, strict=True)
            if weight.gives_verdict and not weight.refuses
        ]
        if any(weight.is_blind for weight in weights):
            return any(not self._file.wholes.isdisjoint(verdict.words) for verdict in verdicts)
        return bool(verdicts) or (
            any(weight.names_finding for weight in weights)
            and not any(weight.refuses for weight in weights)
        )

    def other_claims(self, statements: Sequence[MatchedSentence]) -> Iterator[tuple[int, str, int]]:
        """Unknown words that are stated of the chest, and denied verdicts: "not a normal film".

        A claim is given as its sentence's number, its words and its value.
        """
        for number, statement in enumerate(statements):
            if claim := self._weight(statement).claim:
                yield number, *claim

    def unjudged(self, statements: Sequence[MatchedSentence]) -> Iterator[tuple[int, str, int]]:
        """Uncertain claims for the findings that could not be seen, or were only looked for.

        A finding that the text denies elsewhere is left out.
        """
        weights = [self._weight(statement) for statement in statements]
        denied = {name.removesuffix("s") for weight in weights for name in weight.denied}
        for number, weight in enumerate(weights):
            for name in weight.unjudged:
                if name.removesuffix("s") not in denied:
                    yield number, name, UNCERTAIN

    def _weigh(self, statement: MatchedSentence) -> _Weight:
        words = statement.words
        sentence = self._segmenter.parse(words, statement.findings)
        governors = self._scopes.governors(sentence, statement.findings, FOR_FINDINGS)
        asides = list(self._scopes.asides.find(sentence))
        # A verdict that is supposed, or is of the picture's quality, says nothing of the chest.
        idle = {position for aside in asides for position in aside.words}
        for segment in sentence.segments:
            supposed = (cue for cue in segment.cues if cue.effect is Effect.HYPOTHESIS)
            if cue := next(supposed, None):
                idle.update(range(segment.start if cue.looks_back else cue.start, segment.end))
        is_blind = any(aside.kind is Kind.LOOKING for aside in asides)
        for match in self._poor_films.find(words):
            is_blind = True
            idle.update(range(match.start, match.end))
        claim = None
        for negation, position in self._negated(sentence):
            if words[position] in self._file.normalities:
                if position not in idle and value_under(governors[position]) == UNCERTAIN:
                    is_blind = True  # "I cannot confirm that it is normal".
                elif position not in idle:
                    claim = sentence.quote(negation, position + 1), POSITIVE
            elif statement.findings or self._has_topic(words_before(words, negation, _GAP)):
                continue
            else:
                is_blind = True
            idle.update(range(negation, position + 1))
        is_vague = not (statement.findings or self._has_topic(words))
        if is_vague and "i" in words and (negations := self._negations.find(words)):
            is_blind = True  # "I do not have enough to call the lungs clear".
            idle.update(range(negations[0].start, len(words)))
        if words[-2:] == ("not", END) and not self._file.normalities.isdisjoint(words):
            # "The heart is normal, but the lungs are not."
            last = sentence.segments[-1]
            if words[last.start - 1] == "but" and self._is_located(words[last.start :]):
                claim = sentence.quote(last.start, last.end), POSITIVE
        if not (claim or asides) and (word := self._unknown_claim(statement, sentence, governors)):
            claim = word, UNCERTAIN
        void = {position for position in idle if words[position] in self._verdicts}
        stated = [
            word for position, word in enumerate(words) if position not in void and is_word(word)
        ]
        aside_starts = {aside.cue.start for aside in asides}
        # The last word of each finding's name, and the cue that governs the finding.
        named = [(words[end - 1], governors[start]) for start, end in statement.findings]
        names_finding = any(not (cue and cue.start in aside_starts) for _, cue in named)
        # Beside "too dark to read", a "not" is no verdict.
        may_deny = not (is_blind or idle) or any(
            start not in idle for start, _ in statement.findings
        )
        # Nor is it in "nothing can be said about the lungs".
        may_deny &= not is_vague or {"can", "could"}.isdisjoint(words)
        open_cues = [aside.cue for aside in asides if self._leaves_open(sentence, aside)]
        return _Weight(
            self._gives_verdict(stated, names_finding, may_deny),
            names_finding,
            bool(self._refusals.find(words)),
            is_blind and not statement.has_device,
            claim,
            tuple(name for name, cue in named if cue in open_cues and not statement.has_device),
            frozenset(name for name, cue in named if value_under(cue) == NEGATIVE),
        )

    def _leaves_open(self, sentence: Sentence, aside: Aside) -> bool:
        """Whether the aside says that a finding cannot be seen, or has an unreadable result."""
        if any(cue.effect is Effect.HYPOTHESIS for cue in sentence.cue_of.values()):
            return False  # A request, or a stock caveat: "limited evaluation for fractures".
        if aside.kind not in (Kind.SEARCHES, Kind.SEARCH_VERBS):
            return aside.kind is Kind.LOOKING
        rest = set(sentence.words[max([aside.cue.end, *sentence.finding_ends]) :])
        goes_on = not rest.isdisjoint(("and", "but", "which", ";", "with"))
        return goes_on and rest.isdisjoint(self._file.denials | self._verdicts)

    def _negated(self, sentence: Sentence) -> Iterator[tuple[int, int]]:
        """Where a negation starts, and the word for being normal or in view that it negates."""
        words, segment_of, file = sentence.words, sentence.segment_of, self._file
        for negation in self._negations.find(words):
            for position in range(negation.end, min(negation.end + _GAP, len(words) - 1)):
                word = words[position]
                if word in file.normalities:
                    # Not "no clear evidence of", nor "it is not clear whether".
                    before = words_before(words, position, 2 * _GAP)
                    if word != "clear" or self._is_located(before) or "chest" in before:
                        yield negation.start, position
                    break
                if word in file.views:
                    yield negation.start, position
                    break
                is_joint = segment_of[position] != segment_of[position - 1] and word != "that"
                if is_joint or word == ":" or self._is_unknown(word) or word in self._topics:
                    break

    def _has_topic(self, words: Sequence[str]) -> bool:
        return not self._topics.isdisjoint(words)

    def _unknown_claim(
        self, statement: MatchedSentence, sentence: Sentence, governors: Sequence[Cue | None]
    ) -> str | None:
        """The first unknown word that is stated of the chest."""
        words = statement.words
        unknown = {position for position, word in enumerate(words) if self._is_unknown(word)}
        unknown -= positions_in(statement.findings)
        if not unknown or statement.has_device or not self._file.remarks.isdisjoint(words):
            return None
        if any(cue.effect is Effect.HYPOTHESIS for cue in sentence.cue_of.values()):
            return None
        excused = self._excused(sentence)
        for position in sorted(unknown):
            word, segment = words[position], sentence.segment_at(position)
            start = segment.start if segment.joint is Joint.STOP else 0
            is_idle = (
                position < segment.start
                or excused[sentence.segment_of[position]]
                or value_under(governors[position]) in (NEGATIVE, None)
                or position in sentence.cue_of
                or position in sentence.landmarks
                or position in sentence.granted
                or not _DENIALS.isdisjoint(words[max(segment.start, position - 9) : position])
                or ":" in words[position + 1 : position + 4]
            )
            near = words[max(start, position - 12) : min(segment.end, position + 12)]
            points, is_alarm = not self._pointers.isdisjoint(near), word in self._file.alarms
            if is_alarm and "any" in words_before(words, position, 4):
                continue
            if not is_idle and (
                points or is_alarm or segment.after_verb or word.endswith(self._endings)
            ):
                return word
        return None

    def _excused(self, sentence: Sentence) -> list[bool]:
        """Which segments share in a verdict: "the A, B and C are normal", "normal A and B"."""
        words, segments = sentence.words, sentence.segments
        verdicts = [not self._verdicts.isdisjoint(words[s.start : s.end]) for s in segments]
        for number in reversed(range(len(segments) - 1)):
            if not segments[number].has_verb and segments[number + 1].joint in LIST_JOINTS:
                verdicts[number] |= verdicts[number + 1]
        for number in range(1, len(segments)):
            if not segments[number].has_verb and segments[number].joint is Joint.ADDITION:
                verdicts[number] |= verdicts[number - 1]
        return verdicts

    def _is_unknown(self, word: str) -> bool:
        return word not in self._harmless and is_word(word) and not word.endswith("ly")

    def _is_located(self, words: Sequence[str]) -> bool:
        return not self._file.places.isdisjoint(words)

    def _gives_verdict(self, words: Sequence[str], names_finding: bool, may_deny: bool) -> bool:
        is_verdict = not self._verdicts.isdisjoint(words)
        if not is_verdict and not (may_deny and not self._file.denials.isdisjoint(words)):
            return False
        return (
            names_finding
            or self._is_located(words)
            or not self._file.topics.isdisjoint(words)
            or (
                is_verdict
                and self._harmless.issuperset(words)
                and self._file.technique.isdisjoint(words)
            )
        )


def is_word(word: str) -> bool:
    """False for masks, numbers and punctuation."""
    return word.isalpha() and bool(word.strip("x"))


def unreadable_warning(unreadable: int, total: int, what: str = "reports") -> str:
    return (
        f"{unreadable:,} of {total:,} {what} could not be read (empty, a placeholder, a refusal, "
        "not English, or not about a film). The built-in labeler gives them no labels, not even "
        "No Finding."
    )

"""Whether a text was understood well enough to be called normal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cxrgen.labels.engine.asides import Aside, Kind
from cxrgen.labels.engine.phrases import END, PhraseIndex, Span
from cxrgen.labels.engine.rule_files import EvidenceFile, words_in
from cxrgen.labels.engine.scopes import FOR_FINDINGS, Scopes, value_under
from cxrgen.labels.engine.segments import Cue, Effect, Joint, Segmenter, Sentence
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
    # It names a finding, and not merely in an aside.
    names_finding: bool
    refuses: bool
    # It says that the film, or a part of the chest, cannot be read.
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
        self._endings = tuple(file.endings)
        self._refusals, self._negations, self._poor_films = (
            PhraseIndex.of(phrases) for phrases in (file.refusals, file.negations, file.poor_films)
        )
        self._weight = lru_cache(_REMEMBERED_SENTENCES)(self._weigh)

    def is_foreign(self, statements: Sequence[MatchedSentence]) -> bool:
        """Whether it has another language's words, and many of them or of unknown ones."""
        if all(self._file.foreign.isdisjoint(statement.words) for statement in statements):
            return False
        words = [word for statement in statements for word in statement.words if is_word(word)]
        foreign = sum(word in self._file.foreign for word in words)
        known = sum(word in self._known and word not in ("no", "a") for word in words)
        return 2 * known <= len(words) or (foreign > 1 and 3 * foreign >= len(words))

    def is_about_a_film(self, statements: Sequence[MatchedSentence]) -> bool:
        """Whether it gives a verdict or, refusing nothing, names a finding or part of the body."""
        weights = [self._weight(statement) for statement in statements]
        if not any(weight.refuses for weight in weights) and (
            any(weight.names_finding for weight in weights)
            or any(self._is_located(statement.words) for statement in statements)
        ):
            return True
        return any(weight.gives_verdict and not weight.refuses for weight in weights)

    def has_grounds(self, statements: Sequence[MatchedSentence]) -> bool:
        """Whether it gives a verdict or, refusing nothing, names a finding or a device.

        If it says that something cannot be read, only a verdict on the lungs or the whole will do.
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

        Each comes after its sentence's number, and before its value.
        """
        for number, statement in enumerate(statements):
            if claim := self._weight(statement).claim:
                yield number, *claim

    def unjudged(self, statements: Sequence[MatchedSentence]) -> Iterator[tuple[int, str, int]]:
        """Findings that could not be seen, or whose search has an unread result, as claims.

        One that the text denies elsewhere has its verdict.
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
        idle = {at for aside in asides for at in aside.words}
        for segment in sentence.segments:
            supposed = (cue for cue in segment.cues if cue.effect is Effect.HYPOTHESIS)
            if cue := next(supposed, None):
                idle.update(range(segment.start if cue.looks_back else cue.start, segment.end))
        is_blind = any(aside.kind is Kind.LOOKING for aside in asides)
        for match in self._poor_films.find(words):
            is_blind = True
            idle.update(range(match.start, match.end))
        claim = None
        for negation, at in self._negated(sentence):
            if words[at] in self._file.normalities:
                if at not in idle and governors[at] and value_under(governors[at]) == UNCERTAIN:
                    is_blind = True  # "I cannot confirm that it is normal".
                elif at not in idle:
                    claim = sentence.quote(negation, at + 1), POSITIVE
            elif statement.findings or any(
                map(self._is_topic, words[max(0, negation - _GAP) : negation])
            ):
                continue
            else:
                is_blind = True
            idle.update(range(negation, at + 1))
        is_vague = not (statement.findings or any(map(self._is_topic, words)))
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
        idle_verdicts = {at for at in idle if words[at] in self._verdicts}
        stated = [
            word for at, word in enumerate(words) if at not in idle_verdicts and is_word(word)
        ]
        aside_starts = {aside.cue.start for aside in asides}
        names_finding = any(
            not ((cue := governors[start]) and cue.start in aside_starts)
            for start, _ in statement.findings
        )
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
            tuple(
                words[end - 1]
                for start, end in statement.findings
                if governors[start] in open_cues and not statement.has_device
            ),
            frozenset(
                words[end - 1]
                for start, end in statement.findings
                if value_under(governors[start]) == NEGATIVE
            ),
        )

    def _leaves_open(self, sentence: Sentence, aside: Aside) -> bool:
        """Whether its findings cannot be seen, or its search goes on to an unread result."""
        if any(cue.effect is Effect.HYPOTHESIS for cue in sentence.cue_of.values()):
            return False  # A request, or a stock caveat: "limited evaluation for fractures".
        if aside.kind not in (Kind.SEARCHES, Kind.SEARCH_VERBS):
            return aside.kind is Kind.LOOKING
        rest = set(sentence.words[max([aside.cue.end, *sentence.finding_ends]) :])
        goes_on = not rest.isdisjoint(("and", "but", "which", ";", "with"))
        return goes_on and rest.isdisjoint(self._file.denials | self._verdicts)

    def _negated(self, sentence: Sentence) -> Iterator[tuple[int, int]]:
        """Where a negation starts, and the word for being normal or in view that it negates."""
        words, file = sentence.words, self._file
        for negation in self._negations.find(words):
            for at in range(negation.end, min(negation.end + _GAP, len(words) - 1)):
                word = words[at]
                if word in file.normalities:
                    # Not "no clear evidence of", nor "it is not clear whether".
                    before = words[max(0, at - 2 * _GAP) : at]
                    if word != "clear" or self._is_located(before) or "chest" in before:
                        yield negation.start, at
                    break
                if word in file.views:
                    yield negation.start, at
                    break
                is_joint = sentence.segment_of[at] != sentence.segment_of[at - 1] and word != "that"
                if is_joint or word == ":" or self._is_unknown(word) or self._is_topic(word):
                    break

    def _is_topic(self, word: str) -> bool:
        return word in self._file.topics and word != "chest"

    def _unknown_claim(
        self, statement: MatchedSentence, sentence: Sentence, governors: Sequence[Cue | None]
    ) -> str | None:
        """The first unknown word that is stated of the chest."""
        words = statement.words
        unknown = {at for at, word in enumerate(words) if self._is_unknown(word)}
        unknown.difference_update(at for span in statement.findings for at in range(*span))
        if not unknown or statement.has_device or not self._file.remarks.isdisjoint(words):
            return None
        if any(cue.effect is Effect.HYPOTHESIS for cue in sentence.cue_of.values()):
            return None
        excused = self._excused(words, [(s.start, s.end, s.joint) for s in sentence.segments])
        for at in sorted(unknown):
            segment = sentence.segments[sentence.segment_of[at]]
            start = segment.start if segment.joint is Joint.STOP else 0
            is_idle = (
                at < segment.start
                or excused[sentence.segment_of[at]]
                or value_under(governors[at]) in (NEGATIVE, None)
                or at in sentence.cue_of
                or at in sentence.landmarks
                or at in sentence.granted
                or not _DENIALS.isdisjoint(words[max(segment.start, at - 9) : at])
                or ":" in words[at + 1 : at + 4]
            )
            points = not self._pointers.isdisjoint(
                words[max(start, at - 12) : min(segment.end, at + 12)]
            )
            is_alarm = words[at] in self._file.alarms
            if is_alarm and "any" in words[max(0, at - 4) : at]:
                continue
            if not is_idle and (
                points or is_alarm or segment.after_verb or words[at].endswith(self._endings)
            ):
                return words[at]
        return None

    def _excused(self, words: Sequence[str], segments: list[tuple[int, int, Joint]]) -> list[bool]:
        """Which segments share in a verdict: "the A, B and C are normal", "normal A and B"."""
        verdicts = [not self._verdicts.isdisjoint(words[start:end]) for start, end, _ in segments]
        is_item = [self._segmenter.verbs.isdisjoint(words[start:end]) for start, end, _ in segments]
        listed = (Joint.COMMA, Joint.ADDITION, Joint.ALTERNATIVE)
        for number in reversed(range(len(segments) - 1)):
            if is_item[number] and segments[number + 1][2] in listed:
                verdicts[number] |= verdicts[number + 1]
        for number in range(1, len(segments)):
            if is_item[number] and segments[number][2] is Joint.ADDITION:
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

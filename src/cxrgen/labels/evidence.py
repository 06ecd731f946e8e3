"""Whether a text was understood well enough to be called normal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from cxrgen.labels.engine.phrases import END, PhraseIndex, Span
from cxrgen.labels.engine.rule_files import EvidenceFile, words_in
from cxrgen.labels.engine.scopes import FOR_FINDINGS, Scopes, value_under
from cxrgen.labels.engine.segments import Effect, Joint, Segmenter
from cxrgen.labels.observations import NEGATIVE

_DENIALS = frozenset({"no", "not", "without", "cannot"})


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence's words, and what the labeler's phrases found in them."""

    words: Sequence[str]
    findings: Sequence[Span]
    has_device: bool


class Evidence:
    """`rule_words` are all the words that the other rule files use."""

    def __init__(self, file: EvidenceFile, segmenter: Segmenter, rule_words: Iterable[str]) -> None:
        self._file, self._segmenter, self._scopes = file, segmenter, Scopes(segmenter)
        grammar = segmenter.grammar
        self._verdicts = grammar.verdicts
        self._harmless = frozenset(words_in(grammar) - file.pointers).union(
            file.places, file.topics, file.harmless, file.remarks, file.denials, [END]
        )
        self._known = self._harmless.union(rule_words, file.pointers)
        self._pointers = file.places | file.pointers | file.foreign | grammar.sightings
        self._endings = tuple(file.endings)
        self._refusals: PhraseIndex[None] = PhraseIndex()
        self._refusals.add(file.refusals, None)

    def is_foreign(self, statements: Sequence[Statement]) -> bool:
        """Whether it has another language's words, and many of them or of unknown ones."""
        if all(self._file.foreign.isdisjoint(statement.words) for statement in statements):
            return False
        words = [word for statement in statements for word in statement.words if is_word(word)]
        foreign = sum(word in self._file.foreign for word in words)
        known = sum(word in self._known and word not in ("no", "a") for word in words)
        return 2 * known <= len(words) or (foreign > 1 and 3 * foreign >= len(words))

    def is_about_a_film(self, statements: Sequence[Statement]) -> bool:
        """Whether it has grounds for a verdict or, refusing nothing, names a part of the body."""
        return self.has_grounds(statements) or (
            any(self._is_located(each.words) for each in statements)
            and not any(self._refusals.find(each.words) for each in statements)
        )

    def has_grounds(self, statements: Sequence[Statement]) -> bool:
        """Whether it gives a verdict or, refusing nothing, names a finding or a device."""
        if any(self._gives_verdict(s) and not self._refusals.find(s.words) for s in statements):
            return True
        return any(each.findings for each in statements) and not any(
            self._refusals.find(each.words) for each in statements
        )

    def unknown_claims(self, statements: Sequence[Statement]) -> Iterator[tuple[int, str]]:
        """Unknown words that are stated of the chest, each with its sentence's number."""
        for number, statement in enumerate(statements):
            words = statement.words
            if self._harmless.issuperset(words):
                continue
            unknown = {at for at, word in enumerate(words) if self._is_unknown(word)}
            unknown.difference_update(at for span in statement.findings for at in range(*span))
            if not unknown or statement.has_device or not self._file.remarks.isdisjoint(words):
                continue
            sentence = self._segmenter.parse(words, statement.findings)
            if any(cue.effect is Effect.HYPOTHESIS for s in sentence.segments for cue in s.cues):
                continue
            governors = self._scopes.governors(sentence, statement.findings, FOR_FINDINGS)
            excused = self._excused(words, [(s.start, s.end, s.joint) for s in sentence.segments])
            for at in sorted(unknown):
                segment = sentence.segments[sentence.segment_of[at]]
                start = segment.start if segment.joint is Joint.STOP else 0
                is_idle = (
                    at < segment.start
                    or excused[sentence.segment_of[at]]
                    or value_under(governors[at]) in (NEGATIVE, None)
                    or any(cue.start <= at < cue.end for cue in segment.cues[:9])
                    or at in sentence.landmarks
                    or at in sentence.granted
                    or not _DENIALS.isdisjoint(words[max(segment.start, at - 9) : at])
                    or ":" in words[at + 1 : at + 4]
                )
                points = not self._pointers.isdisjoint(
                    words[max(start, at - 12) : min(segment.end, at + 12)]
                )
                if not is_idle and (
                    points or segment.after_verb or words[at].endswith(self._endings)
                ):
                    yield number, words[at]
                    break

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

    def _gives_verdict(self, statement: Statement) -> bool:
        words = [word for word in statement.words if is_word(word)]
        is_verdict = not self._verdicts.isdisjoint(words)
        if not is_verdict and self._file.denials.isdisjoint(words):
            return False
        return (
            bool(statement.findings)
            or self._is_located(words)
            or not self._file.topics.isdisjoint(words)
            or (is_verdict and self._harmless.issuperset(words))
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

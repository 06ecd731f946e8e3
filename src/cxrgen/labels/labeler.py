"""The built-in labeler: the 14 CheXpert observations of a report, by rules that users can edit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

import pandas as pd

from cxrgen.labels.engine.contexts import Contexts, lacks_context
from cxrgen.labels.engine.descriptions import Descriptions
from cxrgen.labels.engine.history import HistoryFilter
from cxrgen.labels.engine.phrases import Match, PhraseIndex, sentence_words
from cxrgen.labels.engine.rule_files import (
    DEFAULT_RULES,
    OTHER,
    CueFile,
    EvidenceFile,
    GrammarFile,
    ObservationFile,
    Rule,
    read_rule_file,
    words_in,
)
from cxrgen.labels.engine.scopes import FOR_DEVICES, FOR_FINDINGS, Scopes, value_under
from cxrgen.labels.engine.segments import Cue, Segmenter, Sentence
from cxrgen.labels.evidence import EvidenceRules, MatchedSentence, is_word
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, OBSERVATIONS, POSITIVE, UNCERTAIN

DEVICES = "Support Devices"

_MEANS = {"present": POSITIVE, "uncertain": UNCERTAIN, "absent": NEGATIVE}
_STRENGTH = {None: 0, NEGATIVE: 1, UNCERTAIN: 2, POSITIVE: 3}
_REMEMBERED_REPORTS = 10_000
_REMEMBERED_SENTENCES = 20_000


@dataclass(frozen=True, slots=True)
class Mention:
    """One reason for a label. `cue` is empty where the phrase speaks for itself.

    `observation` is "Other Abnormality" for what only blocks No Finding.
    """

    observation: str
    value: int
    sentence: str
    phrase: str
    cue: str
    # It gives way to a denial of its observation elsewhere in the report.
    yields: bool = field(default=False, repr=False)


@dataclass(frozen=True, slots=True)
class _Reading:
    mentions: list[Mention]
    is_readable: bool
    is_normal: bool


@dataclass(frozen=True, slots=True, eq=False)
class _Finding:
    observation: str
    rule: Rule


@dataclass(frozen=True, slots=True)
class _Subject:
    """Anatomy. `rule` ties it to the states that matter for it, if there are any."""

    rule: int | None = None


@dataclass(frozen=True, slots=True)
class _State:
    rule: int | None = None
    observation: str = OTHER
    value: int = NEGATIVE


_Term = _Finding | _Subject | _State | None


class Labeler:
    """Labels reports by the files in the folder `rules`, or by the built-in ones."""

    def __init__(self, rules: Path | None = None) -> None:
        folder = DEFAULT_RULES if rules is None else Path(rules)
        grammar = read_rule_file(folder / "grammar.yaml", GrammarFile)
        cues = read_rule_file(folder / "cues.yaml", CueFile)
        observations = read_rule_file(folder / "observations.yaml", ObservationFile)
        self._segmenter = Segmenter(grammar, cues)
        self._scopes = Scopes(self._segmenter)
        self._contexts = Contexts(self._segmenter)
        self._history = HistoryFilter(grammar)
        self._terms = _index(observations)
        self._reading = lru_cache(_REMEMBERED_REPORTS)(self._read_report)  # Each metric asks.
        self._remembered: dict[str, tuple[tuple[Mention, ...], MatchedSentence]] = {}
        # Without this file the rules may be for any language, so every text counts as read.
        self._evidence = None
        if (path := folder / "evidence.yaml").exists():
            words = words_in([grammar, cues, observations])
            self._evidence = EvidenceRules(
                read_rule_file(path, EvidenceFile), self._segmenter, words
            )

    def label(self, text: str) -> dict[str, int | None]:
        """Each observation as 1, 0, -1 or None. Positive beats uncertain, which beats negative."""
        labels: dict[str, int | None] = dict.fromkeys(OBSERVATIONS)
        reading = self._reading(text)
        for mention in reading.mentions:
            name = mention.observation
            if name != OTHER and _STRENGTH[mention.value] > _STRENGTH[labels[name]]:
                labels[name] = mention.value
        if reading.is_normal:
            labels[NO_FINDING] = POSITIVE
        return labels

    def is_readable(self, text: str) -> bool:
        """False for a text that is empty, a placeholder, a refusal, foreign or not about a film."""
        return self._reading(text).is_readable

    def label_all(self, texts: Iterable[str]) -> pd.DataFrame:
        """One row per text, in order. A missing text (None, NaN) counts as empty."""
        reports = ["" if pd.isna(text) else text for text in texts]
        rows = {text: list(self.label(text).values()) for text in set(reports)}
        return pd.DataFrame(
            {
                name: pd.array([rows[text][column] for text in reports], dtype="Int8")
                for column, name in enumerate(OBSERVATIONS)
            }
        )

    def explain(self, text: str) -> list[Mention]:
        """Every mention that `label` weighs, sentence by sentence."""
        return list(self._reading(text).mentions)

    def _read_report(self, text: str) -> _Reading:
        sentences = self._history.sentences(text)
        mentions: list[Mention] = []
        statements = []
        for sentence in sentences:
            own, statement = self._read_sentence(sentence)
            mentions += own
            statements.append(statement)
        if any(mention.yields for mention in mentions):
            mentions = _with_denials_upheld(mentions)
        evidence, is_abnormal = self._evidence, any(map(_is_abnormal, mentions))
        if evidence is None:
            has_words = any(is_word(word) for each in statements for word in each.words)
            return _Reading(mentions, has_words, has_words and not is_abnormal)
        if evidence.is_foreign(statements) or not (
            is_abnormal or evidence.is_about_a_film(statements)
        ):
            return _Reading([], is_readable=False, is_normal=False)
        if is_abnormal:
            return _Reading(mentions, is_readable=True, is_normal=False)
        has_grounds = evidence.has_grounds(statements)
        claims = list(evidence.other_claims(statements))
        if has_grounds:
            claims += evidence.unjudged(statements)
        unknown = [
            Mention(OTHER, value, sentences[number], word, "") for number, word, value in claims
        ]
        return _Reading(mentions + unknown, True, has_grounds and not unknown)

    def _read_sentence(self, sentence: str) -> tuple[tuple[Mention, ...], MatchedSentence]:
        """Reports share most of their sentences, so recent ones are remembered."""
        if (known := self._remembered.get(sentence)) is None:
            words = sentence_words(sentence)
            matches = [self._in_place(words, match) for match in self._terms.find(words)]
            known = tuple(self._read(sentence, words, matches)), _statement(words, matches)
            if len(self._remembered) >= _REMEMBERED_SENTENCES:
                self._remembered.clear()
            self._remembered[sentence] = known
        return known

    def _in_place(self, words: Sequence[str], match: Match[_Term]) -> Match[_Term]:
        """The match without the findings whose place its clause does not name."""
        span = match.start, match.end
        meanings: list[_Term] = [
            term
            for term in match.meanings
            if not isinstance(term, _Finding) or self._contexts.is_placed(words, span, term.rule)
        ]
        return Match(*span, meanings)

    def _read(
        self, text: str, words: Sequence[str], matches: Sequence[Match[_Term]]
    ) -> Iterator[Mention]:
        findings = _having(matches, _Finding)
        subjects = {
            match.start: match
            for match in _having(matches, _Subject)
            if match.meanings != [_Subject()]
        }
        states = _having(matches, _State) if subjects else []
        if not (findings or states):
            return
        sentence = self._segmenter.parse(words, [(match.start, match.end) for match in findings])
        spans = sorted({(match.start, match.end) for match in (*findings, *states)})
        governors = self._scopes.governors(sentence, spans, FOR_FINDINGS)
        device_governors = None

        for match in findings:
            for term in match.meanings:
                span = match.start, match.end
                if not isinstance(term, _Finding) or lacks_context(words, span, term.rule):
                    continue
                is_elsewhere = self._contexts.is_elsewhere(sentence, span, term.rule)
                name = OTHER if is_elsewhere else term.observation
                cue = governors[match.start]
                if term.observation == DEVICES:
                    if name == OTHER:
                        continue
                    device_governors = device_governors or self._scopes.governors(
                        sentence, spans, FOR_DEVICES
                    )
                    cue = device_governors[match.start]
                phrase = sentence.quote(match.start, match.end)
                for mention in _weigh(name, _MEANS[term.rule.means], text, phrase, cue, sentence):
                    yield replace(mention, yields=True) if term.rule.yields else mention

        if not states:
            return
        nouns = [(match.start, match.end) for match in _having(matches, _Subject, _Finding)]
        descriptions = Descriptions(
            self._segmenter, sentence, nouns, [(match.start, match.end) for match in states]
        )
        for match in states:
            for start in descriptions.subjects_of((match.start, match.end)):
                subject = subjects.get(start)
                if subject is None:
                    continue
                for term in match.meanings:
                    if not isinstance(term, _State) or term.rule is None:
                        continue
                    if _Subject(term.rule) in subject.meanings:
                        first, second = sorted([(start, subject.end), (match.start, match.end)])
                        phrase = f"{sentence.quote(*first)} ... {sentence.quote(*second)}"
                        cue = governors[match.start]
                        yield from _weigh(term.observation, term.value, text, phrase, cue, sentence)


def _index(file: ObservationFile) -> PhraseIndex[_Term]:
    index: PhraseIndex[_Term] = PhraseIndex()
    index.add(file.ignored, None)
    index.add(file.anatomy, _Subject())
    index.add(file.neutral_states, _State())
    rules = ((name, rule) for name, rules in file.observations.items() for rule in rules)
    for number, (name, rule) in enumerate(rules):
        index.add(rule.phrases, _Finding(name, rule))
        index.add(rule.subjects, _Subject(number))
        index.add(rule.abnormal, _State(number, name, POSITIVE))
        index.add(rule.borderline, _State(number, name, UNCERTAIN))
        index.add(rule.normal, _State(number, name, NEGATIVE))
    return index


def _having(matches: Sequence[Match[_Term]], *kinds: type) -> list[Match[_Term]]:
    wanted = set(kinds)
    return [match for match in matches if not wanted.isdisjoint(map(type, match.meanings))]


def _statement(words: Sequence[str], matches: Sequence[Match[_Term]]) -> MatchedSentence:
    findings, has_device = [], False
    for match in matches:
        for term in match.meanings:
            if term is None or (
                isinstance(term, _Finding)
                and not lacks_context(words, (match.start, match.end), term.rule)
            ):
                findings.append((match.start, match.end))
                has_device |= term is not None and term.observation == DEVICES
    return MatchedSentence(tuple(words), tuple(findings), has_device)


def _with_denials_upheld(mentions: list[Mention]) -> list[Mention]:
    """A writer who sees fluid in a fissure and no effusion does not take it for one."""
    denied = {mention.observation for mention in mentions if mention.value == NEGATIVE}
    return [
        replace(mention, observation=OTHER)
        if mention.yields and mention.value != NEGATIVE and mention.observation in denied
        else mention
        for mention in mentions
    ]


def _is_abnormal(mention: Mention) -> bool:
    return mention.observation != DEVICES and mention.value != NEGATIVE


def _weigh(
    name: str, stated: int, text: str, phrase: str, cue: Cue | None, sentence: Sentence
) -> Iterator[Mention]:
    """The mention, if any, once the cue is applied. A cue can only weaken what a phrase states."""
    value = value_under(cue)
    # Denying a mere hint says nothing: "no heart failure" leaves the heart's size open.
    if value is None or (value == NEGATIVE and stated == UNCERTAIN):
        return
    if cue is None or _STRENGTH[stated] <= _STRENGTH[value]:
        yield Mention(name, stated, text, phrase, "")
    else:
        yield Mention(name, value, text, phrase, sentence.quote(cue.start, cue.end))


builtin_labeler = cache(Labeler)  # Reading its rules takes a second or two.

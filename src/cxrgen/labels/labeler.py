"""The built-in labeler: the 14 CheXpert observations of a report, by rules that users can edit."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

import pandas as pd

from cxrgen.labels.engine.history import HistoryFilter
from cxrgen.labels.engine.matcher import (
    Matches,
    MentionMatcher,
    Phrase,
    State,
    Subject,
    Term,
    is_near_another_organ,
    lacks_context,
    spans_of,
)
from cxrgen.labels.engine.phrases import Match, sentence_words
from cxrgen.labels.engine.rule_files import (
    OTHER,
    EvidenceFile,
    ObservationFile,
    read_rule_file,
    words_in,
)
from cxrgen.labels.engine.scopes import FOR_DEVICES, FOR_FINDINGS, Scopes, value_under
from cxrgen.labels.engine.segments import Cue, Segmenter, Sentence
from cxrgen.labels.evidence import EvidenceRules, MatchedSentence, is_word
from cxrgen.labels.observations import (
    NEGATIVE,
    NO_FINDING,
    OBSERVATIONS,
    POSITIVE,
    STRENGTH,
    UNCERTAIN,
)

DEVICES = "Support Devices"
# Joins a subject and its state in the phrase of a mention: "heart ... enlarged".
GAP = " ... "

_WORDS = {POSITIVE: "positive", NEGATIVE: "negative", UNCERTAIN: "uncertain"}
# Enough for several systems on a large test split, each of whose texts is then read once.
_REMEMBERED_REPORTS = _REMEMBERED_SENTENCES = 200_000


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
    # Whether a denial of the observation elsewhere in the report overrules this mention.
    yields: bool = field(default=False, repr=False)


@dataclass(frozen=True, slots=True)
class _LabelledText:
    sentences: Sequence[str]
    mentions: list[Mention]
    is_readable: bool
    is_normal: bool


class Labeler:
    """Labels reports by the files in the folder `rules`, or by the built-in ones."""

    def __init__(self, rules: Path | None = None) -> None:
        self.segmenter = segmenter = Segmenter(rules)
        file = read_rule_file(segmenter.folder / "observations.yaml", ObservationFile)
        self.history = HistoryFilter(segmenter.grammar)
        self._scopes = Scopes(segmenter)
        self._matcher = MentionMatcher(segmenter, file.observations, file)
        # Several metrics ask about the same report, and reports share most of their sentences.
        self._reading = lru_cache(_REMEMBERED_REPORTS)(self._read_report)
        self._sentence = lru_cache(_REMEMBERED_SENTENCES)(self._read_sentence)
        # Without this file the rules may be for any language, so every text counts as read.
        self._evidence = None
        if (path := segmenter.folder / "evidence.yaml").exists():
            words = words_in([segmenter.grammar, segmenter.cues, file])
            self._evidence = EvidenceRules(read_rule_file(path, EvidenceFile), segmenter, words)

    def label(self, text: str) -> dict[str, int | None]:
        """Each observation as 1, 0, -1 or None. Positive beats uncertain, which beats negative."""
        labels: dict[str, int | None] = dict.fromkeys(OBSERVATIONS)
        reading = self._reading(text)
        for mention in reading.mentions:
            name = mention.observation
            if name != OTHER and STRENGTH[mention.value] > STRENGTH[labels[name]]:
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

    def sentences(self, text: str) -> Sequence[str]:
        """The sentences about this film, without the report's history."""
        return self._reading(text).sentences

    def explain(self, text: str) -> list[Mention]:
        """Every mention that `label` weighs, sentence by sentence."""
        return list(self._reading(text).mentions)

    def _read_report(self, text: str) -> _LabelledText:
        sentences = tuple(map(sys.intern, self.history.sentences(text)))
        readings = list(map(self._sentence, sentences))
        mentions = [mention for found, _ in readings for mention in found]
        statements = [statement for _, statement in readings]
        if any(mention.yields for mention in mentions):
            mentions = _with_denials_upheld(mentions)
        evidence, is_abnormal = self._evidence, any(map(_is_abnormal, mentions))
        if evidence is None:
            has_words = any(is_word(word) for statement in statements for word in statement.words)
            return _LabelledText(sentences, mentions, has_words, has_words and not is_abnormal)
        if evidence.is_foreign(statements) or not (
            is_abnormal or evidence.is_about_a_film(statements)
        ):
            return _LabelledText(sentences, [], is_readable=False, is_normal=False)
        if is_abnormal:
            return _LabelledText(sentences, mentions, is_readable=True, is_normal=False)
        has_grounds = evidence.has_grounds(statements)
        claims = list(evidence.other_claims(statements))
        if has_grounds:
            claims += evidence.unjudged(statements)
        unknown = [
            Mention(OTHER, value, sentences[number], word, "") for number, word, value in claims
        ]
        return _LabelledText(sentences, mentions + unknown, True, has_grounds and not unknown)

    def _read_sentence(self, text: str) -> tuple[tuple[Mention, ...], MatchedSentence]:
        words = sentence_words(text)
        matches = [self._in_place(words, match) for match in self._matcher.terms.find(words)]
        return tuple(self._mentions(text, words, matches)), _statement(words, matches)

    def _in_place(self, words: Sequence[str], match: Match[Term]) -> Match[Term]:
        """The match without the findings that need a place which the clause does not name."""
        meanings: list[Term] = [
            term
            for term in match.meanings
            if not isinstance(term, Phrase) or self._matcher.is_placed(words, match.span, term.rule)
        ]
        return Match(match.start, match.end, meanings)

    def _mentions(self, text: str, words: Sequence[str], matches: Matches) -> Iterator[Mention]:
        findings = spans_of(matches, Phrase)
        # States matter only beside a subject that is more than mere anatomy.
        has_subject = any(
            Subject in map(type, match.meanings) and match.meanings != [Subject()]
            for match in matches
        )
        states = spans_of(matches, State) if has_subject else []
        if not (findings or states):
            return
        sentence = self.segmenter.parse(words, findings)
        governor = self._scopes.lookup(sentence, sorted({*findings, *states}))

        terms = ((match, term) for match in matches for term in match.meanings)
        for match, term in terms:
            if not isinstance(term, Phrase) or lacks_context(words, span := match.span, term.rule):
                continue
            is_elsewhere = is_near_another_organ(sentence, span, term.rule)
            is_elsewhere |= self._matcher.is_at_another_site(words, span, term.rule)
            if is_elsewhere and term.name == DEVICES:
                continue
            name, phrase = OTHER if is_elsewhere else term.name, sentence.quote(*span)
            cue = governor(span[0], FOR_DEVICES if name == DEVICES else FOR_FINDINGS)
            for mention in _weigh(name, term.value, text, phrase, cue, sentence):
                yield replace(mention, yields=True) if term.rule.yields else mention

        for state in self._matcher.states(sentence, matches) if states else ():
            if state.name:
                phrase = GAP.join(sentence.quote(*span) for span in sorted(state.spans))
                cue = governor(state.spans[0][0], FOR_FINDINGS)
                yield from _weigh(state.name, state.value, text, phrase, cue, sentence)


def explain_labels(labeler: Labeler, report: str) -> str:
    """Why the report has its labels: a line per mention, even one that another overrules."""
    lines = list(dict.fromkeys(map(_describe, labeler.explain(report))))
    if labeler.label(report)[NO_FINDING] == POSITIVE:
        lines.append(f"{NO_FINDING} positive: no abnormality is positive or uncertain")
    if report.strip() and not labeler.is_readable(report):
        lines.append("No labels: the text could not be read as an English report on a film")
    return "\n".join(lines)


def _describe(mention: Mention) -> str:
    cue = f", cue [{mention.cue}]" if mention.cue else ""
    return (
        f"{mention.observation} {_WORDS[mention.value]}: [{mention.phrase}]{cue} "
        f"in [{' '.join(mention.sentence.split())}]"
    )


def _statement(words: Sequence[str], matches: Matches) -> MatchedSentence:
    findings, has_device = [], False
    for match in matches:
        for term in match.meanings:
            if term is None:
                findings.append(match.span)
            elif isinstance(term, Phrase) and not lacks_context(words, match.span, term.rule):
                findings.append(match.span)
                has_device |= term.name == DEVICES
    return MatchedSentence(tuple(words), tuple(findings), has_device)


def _with_denials_upheld(mentions: list[Mention]) -> list[Mention]:
    """Fluid in a fissure is no effusion if the report also says "no effusion"."""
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
    if cue is None or STRENGTH[stated] <= STRENGTH[value]:
        yield Mention(name, stated, text, phrase, "")
    else:
        yield Mention(name, value, text, phrase, sentence.quote(cue.start, cue.end))


builtin_labeler = cache(Labeler)  # Reading its rules takes a second or two.


def labeler_for(rules: Path | None) -> Labeler:
    """A user's rules are read anew, since they may change between calls."""
    return Labeler(rules) if rules else builtin_labeler()

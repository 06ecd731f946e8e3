"""Clauses that name a finding without reporting on it.

They teach ("pneumonia usually appears white"), list what was looked for, or say what cannot be
seen ("too dark to see a pneumothorax").
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from cxrgen.labels.engine.phrases import END, Match, PhraseIndex, words_before
from cxrgen.labels.engine.segments import LIST_JOINTS, Cue, Effect, Joint, Segmenter, Sentence

# The most words between the two parts of "too dark to see", and in a whole aside.
_GAP, _LENGTH = 7, 60
_OF_THIS_FILM = (("seen", "in"), ("seen", "with"), (",", "the"))
_OF_THESE = (("of", "these"), ("of", "this"), ("in", "these"), ("in", "this"))
_MAKING = ("make", "makes", "making", "renders", "rendering", "leaves", "leaving")
_HARD = ("hard", "harder", "difficult", "challenging", "easy")
_DEGREES = ("very", "quite", "rather", "somewhat", "more", "also", "still", "now", "relatively")
_SEEING = (
    "see",
    "visualize",
    "visualise",
    "appreciate",
    "discern",
    "make",
    "detect",
    "identify",
    "spot",
    "perceive",
)


class Kind(Enum):
    """The keys of `asides` in cues.yaml."""

    GENERALISATIONS = auto()
    DEFINITIONS = auto()
    SEARCHES = auto()
    SEARCHED = auto()
    SEARCH_VERBS = auto()
    OBSTACLES = auto()
    LOOKING = auto()


_TEACHING = (Kind.GENERALISATIONS, Kind.DEFINITIONS)


@dataclass(frozen=True, slots=True)
class Aside:
    kind: Kind
    cue: Cue
    words: range


class Asides:
    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter, self._grammar = segmenter, segmenter.grammar
        self._file = segmenter.cues.asides
        self._stating = segmenter.verbs | segmenter.grammar.sightings
        self._sizes = (segmenter.grammar.openers | {"large"}) - {"a", "an"}
        self._index = PhraseIndex({kind: getattr(self._file, kind.name.lower()) for kind in Kind})

    def find(self, sentence: Sentence) -> Iterator[Aside]:
        matches = self._index.find(sentence.words[:-1])
        for number, match in enumerate(matches):
            for kind in match.meanings:
                if kind in _TEACHING:
                    words = self._generalisation(sentence, match)
                elif sentence.has_firm_cue(match.end - 1):
                    continue  # "Cannot see" denies, and "hard to rule out" doubts.
                elif kind is Kind.SEARCHED:
                    words = self._subject(sentence, *match.span)
                elif kind is Kind.SEARCHES:
                    words = self._objects(sentence, *match.span)
                elif kind is Kind.SEARCH_VERBS:
                    words = self._search(sentence, match)
                elif kind is Kind.LOOKING:
                    if self._is_subtle(sentence, match):
                        yield from self._subtle(sentence, match)
                        continue
                    words = self._unseen(sentence, match, matches[max(0, number - 2) : number + 3])
                else:
                    continue
                if words:
                    yield Aside(kind, Cue(*match.span, Effect.HYPOTHESIS, False), words)

    def govern(self, sentence: Sentence, governors: list[Cue | None]) -> None:
        """Silence the mentions in each aside. A denial within it stands, unless it is teaching."""
        for aside in self.find(sentence):
            teaches = aside.kind in _TEACHING
            for position in aside.words:
                cue = governors[position]
                is_denied = cue and cue.effect is Effect.DENIAL and cue.start >= aside.cue.end
                if aside.cue.effect is Effect.DOUBT and cue:
                    continue
                if teaches or not (is_denied or self._is_known(sentence, position, aside.cue)):
                    governors[position] = aside.cue
        if "any" in sentence.words:
            # "Any" never states a finding: "glare hides any effusion".
            for start, word in enumerate(sentence.words):
                if word == "any" and not (governors[start] or start in sentence.cue_of):
                    cue = Cue(start, start + 1, Effect.HYPOTHESIS, looks_back=False)
                    for position in self._objects(sentence, start, start + 1):
                        governors[position] = governors[position] or cue

    def is_anchored(self, sentence: Sentence, words: range) -> bool:
        """Whether the words tie what they name to this film, as "left", "mild" and "mm" do."""
        anchors = self._file.anchors.intersection(sentence.words[words.start : words.stop])
        return bool(anchors) or self.names_side(sentence, words)

    def names_side(self, sentence: Sentence, words: range) -> bool:
        return not self._file.sides.isdisjoint(sentence.words[words.start : words.stop])

    def _is_known(self, sentence: Sentence, mention: int, cue: Cue) -> bool:
        """Whether "the" shows that the thing exists, as in "the tube is hard to see"."""
        floor = cue.end if cue.end <= mention else 0
        for word in reversed(sentence.words[max(floor, mention - 4) : mention]):
            if word == "the":
                return mention in sentence.finding_starts
            if word in self._segmenter.verbs or word in self._grammar.prepositions or word in ",:":
                break
        return False

    def _generalisation(self, sentence: Sentence, match: Match[Kind]) -> range | None:
        """The clause around `match`, if it is about a kind of thing and not about this film."""
        words, segments = sentence.words, sentence.segments
        is_condition = words[match.start] in ("if", "had", "were")
        if is_condition and "would" in words[match.end : match.end + _LENGTH]:
            # "If there were an effusion, the angle would be blunt" only supposes, up to a "but".
            later = segments[sentence.segment_of[match.end] + 1 :][:_GAP]
            ends = (s.start for s in later if s.joint is Joint.STOP and not s.after_verb)
            return range(match.start, min(next(ends, len(words) - 1), match.end + _LENGTH))
        first = last = sentence.segment_of[match.start]
        if first and segments[first].start == match.start and segments[first].joint < Joint.STOP:
            return None  # "An opacity, which usually means pneumonia" is about the opacity.
        while segments[first].joint < Joint.RELATIVE and last - first < _GAP:
            first -= 1
        start = max(segments[first].start, match.start - _LENGTH)
        if ":" in words[start : match.start]:
            start = match.start - words[start : match.start][::-1].index(":")
        for following in segments[last + 1 : last + _GAP]:
            joint = words[segments[last].end : following.start]
            if following.joint is Joint.STOP and joint and joint[-1] not in ("when", "where"):
                break
            last += 1
        clause = range(start, min(segments[last].end, match.end + _LENGTH))
        is_particular = segments[first].after_verb or self._is_particular(sentence, match, clause)
        return None if is_particular else clause

    def _is_particular(self, sentence: Sentence, match: Match[Kind], clause: range) -> bool:
        """Whether a clause is about this film, though it has a word that generalises."""
        words, grammar = sentence.words, self._grammar
        subject = range(clause.start, match.start)
        while subject and words[subject[-1]] in ("is", "are", "may", "will", "most", "more"):
            subject = subject[:-1]
        ending = tuple(words[subject.start : subject.stop][-3:-1])
        if words[match.start] == "would" and ending in _OF_THESE:
            subject = subject[:-3]  # "Blunting of these angles would mean" finds no blunting.
        predicate = set(words[match.end : clause.stop])
        if Kind.DEFINITIONS in match.meanings:
            # Reports also use "causes" and "is a", so a definition must be of a bare finding.
            beside = (*subject, *range(match.end, clause.stop))
            cues = filter(None, map(sentence.cue_of.get, clause))
            if (
                sentence.finding_starts.isdisjoint(subject)
                or not self._sizes.isdisjoint(words[subject.start : subject.stop])
                or any(
                    words[position] == "the" and "lung" not in words[position + 1]
                    for position in beside
                )
                or self.is_anchored(sentence, clause)
                or any(cue.effect is not Effect.INFERENCE for cue in cues)
            ):
                return True
        return (
            (bool(subject) and words[subject.start] in ("the", "it", "they"))
            or words[match.start - 1] == "the"
            # A sign that is "often seen in" a disease was seen here.
            or tuple(words[match.end : match.end + 2]) in _OF_THIS_FILM
            or self.is_anchored(sentence, subject)
            or self.names_side(sentence, clause)
            or not self._stating.isdisjoint(words[subject.start : subject.stop])
            or not sentence.cue_of.keys().isdisjoint(subject)
            or (words[match.start].endswith("ly") and words[match.end] in grammar.verdicts)
            or (bool({"here", "this"} & predicate) and not {"no", "not", "none"} & predicate)
        )

    def _search(self, sentence: Sentence, verb: Match[Kind]) -> range | None:
        """What was searched for: "checked both lungs for nodules", "nodules were looked for"."""
        words = sentence.words
        for position in range(verb.end, min(verb.end + _GAP, len(words) - 1)):
            if words[position] == "for" and not sentence.has_firm_cue(position):
                if words[position + 1] in (END, "and", "but", ","):
                    return self._subject(sentence, verb.start, verb.end)
                return self._objects(sentence, verb.start, position + 1)
            if (
                words[position] in self._segmenter.verbs
                or words[position] in self._file.causes
                or position in sentence.finding_starts
                or sentence.has_firm_cue(position)
            ):
                break
        return None

    def _is_subtle(self, sentence: Sentence, looking: Match[Kind]) -> bool:
        """Whether a finding is there though faint: "a nodule is hard to see"."""
        words = sentence.words
        before = [word for word in words_before(words, looking.start, 7) if word not in _DEGREES]
        if len(before) == 2 and before[0] in _HARD and looking.end in sentence.finding_starts:
            return sentence.segments[0].has_verb  # "Hard to see nodule is unchanged".
        if words[looking.start] not in _SEEING or len(before) < 3 or before[-2] not in _HARD:
            return False
        *_, lead, link = "", "", *(word for word in before[:-2] if word != "not")
        if link in ("is", "are", "was", "were", "remains", "remain"):
            return lead not in ("it", "this", "that", "which")
        return link in ("a", "an", "the") or (
            link in (",", "and", "but") and lead in self._file.subtleties
        )

    def _subtle(self, sentence: Sentence, looking: Match[Kind]) -> Iterator[Aside]:
        """Hedge a faint finding, unless the sentence describes it and is about this very film."""
        words = sentence.words
        before = range(max(0, looking.start - 6), looking.start)
        verbs = [position for position in before if words[position] in self._segmenter.verbs]
        if verbs and (subject := self._subject(sentence, verbs[-1], looking.end)):
            is_described = not self._file.subtleties.isdisjoint(words[subject.start : verbs[-1]])
            after = words[looking.end : looking.end + _GAP]
            if not (is_described and self._file.any_film.isdisjoint(after)):
                yield Aside(Kind.LOOKING, Cue(*looking.span, Effect.DOUBT, True), subject)

    def _unseen(
        self, sentence: Sentence, looking: Match[Kind], near: list[Match[Kind]]
    ) -> range | None:
        """What an obstacle keeps from being seen: the object of `looking`, or else its subject."""
        words, number = sentence.words, sentence.segment_of[looking.start]
        for obstacle in near:
            if Kind.OBSTACLES not in obstacle.meanings:
                continue
            if obstacle.start > looking.start:
                # "Evaluation for fractures is limited".
                is_predicate = words[obstacle.start - 1] in self._segmenter.verbs
                if is_predicate and words[looking.end] in ("of", "for"):
                    return range(looking.start, min(obstacle.start, looking.end + _LENGTH))
            elif (
                looking.start - obstacle.end <= _GAP
                and sentence.segment_of[obstacle.start] == number
                and sentence.finding_starts.isdisjoint(range(obstacle.end, looking.start))
            ):
                objects = self._objects(sentence, looking.start, looking.end)
                is_passive = "be" in words[obstacle.end : looking.start]
                before = words_before(words, obstacle.start, 2)
                has_copula = ":" in before or not self._segmenter.verbs.isdisjoint(before)
                has_object = words[looking.end] not in (END, ",", "on", "in", "with", "at", "here")
                # "Blur makes an effusion hard to see".
                for position in range(max(0, obstacle.start - _GAP), obstacle.start - 1):
                    if words[position] in _MAKING and words[position + 1] != "it":
                        return range(position, looking.end)
                if is_passive or (has_copula and not (has_object and len(objects) > 1)):
                    return self._subject(sentence, obstacle.start, looking.end) or objects
                return objects
        return None

    def _subject(self, sentence: Sentence, verb: int, end: int) -> range | None:
        """The subject of a passive, which may be a list, unless it is a thing on this film."""
        segments, number = sentence.segments, sentence.segment_of[verb]
        for following in segments[number + 1 : number + 2]:
            link, opening = sentence.words[following.start - 1], sentence.words[following.start]
            if link == "found" or (link in ("but", "and") and opening in self._stating):
                return None  # "Hard to see, but present".
        while segments[number].joint in LIST_JOINTS and verb - segments[number].start < _LENGTH:
            earlier = segments[number - 1]
            if earlier.has_verb or self.is_anchored(sentence, range(earlier.start, earlier.end)):
                break
            number -= 1
        words = range(max(segments[number].start, verb - _LENGTH), end)
        is_stated = segments[number].after_verb or segments[number].joint is Joint.RELATIVE
        return None if is_stated or self.is_anchored(sentence, words) else words

    def _objects(self, sentence: Sentence, start: int, end: int) -> range:
        """From `start` to the end of the list that begins at `end`."""
        words, number = sentence.words, sentence.segment_of[end - 1]
        limit = min(len(words) - 1, end + _LENGTH)
        lead = [colon for colon in range(end - 1, min(end + 5, limit)) if words[colon] == ":"]
        if lead and sentence.finding_starts.isdisjoint(range(end, lead[0])):
            end = lead[0] + 1
        if ":" in words[end:limit]:
            # Each item of a list stands after its lead-in, and may say what was found.
            answer = range(words.index(":", end) + 1, limit)
            is_sized = words[answer.start] in self._sizes
            return range(start, end if is_sized or self.is_anchored(sentence, answer) else limit)
        stop = sentence.segments[number].end
        for segment in sentence.segments[number + 1 : number + _LENGTH]:
            is_new = segment.joint is Joint.COMMA and not segment.closer
            if (
                segment.start > limit
                or segment.joint not in LIST_JOINTS
                or words[segment.start] in ("i", "we")
                or (segment.has_verb and segment.joint is not Joint.ALTERNATIVE)
                or self.is_anchored(sentence, range(segment.start, min(segment.end, limit)))
                or (is_new and words[segment.start] in self._sizes)
            ):
                break
            stop = segment.end
        is_clause = not {"if", "whether", "make"}.isdisjoint(words[end - 1 : end + 2])
        for position in range(end, min(stop, limit)):
            if words[position] in ("mm", "cm"):
                return range(start, end)  # What has been measured is there.
            is_verb = words[position] in self._stating
            if words[position] in self._file.causes or (is_verb and not is_clause):
                return range(start, position)
        return range(start, min(stop, limit))

"""A heading only names a topic. In "Effusion: the angles are sharp", what follows decides."""

from collections.abc import Sequence
from itertools import count, takewhile

from cxrgen.labels.engine.phrases import Span, positions_in
from cxrgen.labels.engine.rule_files import GrammarFile
from cxrgen.labels.engine.segments import Cue, Effect, Joint, Sentence

# The most words in a heading, and in the answer after its colon.
_HEADING_LENGTH, _BODY_LENGTH = 10, 16
_SIDES = ("left", "right", "bilateral", "bibasilar", "bibasal")


def govern_headings(
    grammar: GrammarFile,
    sentence: Sentence,
    mentions: Sequence[Span],
    effects: frozenset[Effect],
    governors: list[Cue | None],
) -> None:
    """Give the mentions before each colon the cue that the words after it amount to."""
    words = sentence.words
    named = positions_in(mentions)
    cues = {cue.start: cue for segment in sentence.segments for cue in segment.cues}
    stops = {segment.start for segment in sentence.segments if segment.joint is Joint.STOP}
    start = 0
    for colon, word in enumerate(words):
        if colon in stops and word != ":":
            start = colon
        if word != ":":
            continue
        heading, start = range(start, colon), colon + 1
        topics = [position for position in heading if position in named]
        # "Small left effusion: no loculation" states its finding.
        is_statement = any(
            position in cues
            or words[position] in grammar.singular_verbs
            or (position not in named and words[position] in grammar.openers | grammar.weak_openers)
            for position in heading[:_HEADING_LENGTH]
        )
        if not topics or is_statement or len(heading) > _HEADING_LENGTH:
            continue
        cue = _answer(grammar, sentence, heading, named, cues, effects, governors)
        if cue and cue.effect in effects:
            for position in topics:
                governors[position] = cue


def _answer(
    grammar: GrammarFile,
    sentence: Sentence,
    heading: range,
    named: set[int],
    cues: dict[int, Cue],
    effects: frozenset[Effect],
    governors: Sequence[Cue | None],
) -> Cue | None:
    """The cue that the words after the colon amount to. None leaves the heading as a statement."""
    words, colon = sentence.words, heading.stop
    body = range(colon + 1, min(colon + _BODY_LENGTH, len(words) - 1))
    silence = Cue(colon, colon + 1, Effect.HYPOTHESIS, looks_back=True)
    topics, found = (
        {words[position].removesuffix("s") for position in named.intersection(part)}
        for part in (heading, body)
    )
    if not body or topics & found:
        return silence
    is_device = Effect.REMOVAL in effects
    is_category = any(
        word in ("/", "and", "or", "&", ",") or word.endswith(("es", "ns", "ts", "rs"))
        for word in words[heading.start : colon]
    )
    for position in (colon, *body):
        word = words[position]
        if word in ("with", "without") and position > colon + 1 and words[colon + 1] in _SIDES:
            return None
        if cue := cues.get(position):
            # "Pacemaker: no lead fracture" denies something else.
            is_about_more = is_device and not is_category and len(words) - cue.end > 3
            if cue.effect is Effect.DENIAL:
                return None if is_about_more else cue
            # "Opacity: probably pneumonia" is sure of the opacity.
            return None if position == colon + 1 and not named.isdisjoint(body) else cue
        phrase = [word, *(words[n] for n in takewhile(named.__contains__, count(position)))]
        if not is_device and not grammar.verdicts.isdisjoint(phrase):
            return Cue(position, position + 1, Effect.DENIAL, looks_back=True)
        if position in named:
            hedge = next(filter(None, (governors[later] for later in body if later in named)), None)
            return silence if is_category or (hedge and hedge.effect is Effect.DENIAL) else hedge
        if word in (",", ";", "yes", "present", "positive") or word in grammar.openers:
            return None
    answer = set(words[body.start : body.stop])
    has_verb = answer & (grammar.singular_verbs | grammar.other_verbs)
    is_sighted = answer & grammar.sightings or "there" in answer
    return silence if has_verb and not (is_device or is_sighted) else None

"""A heading only names a topic. In "Effusion: the angles are sharp", what follows decides."""

from collections.abc import Sequence
from itertools import count, takewhile

from cxrgen.labels.engine.phrases import Span
from cxrgen.labels.engine.rule_files import GrammarFile
from cxrgen.labels.engine.segments import Cue, Effect, Joint, Sentence

# In words.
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
    named = {at for start, end in mentions for at in range(start, end)}
    cues = {cue.start: cue for segment in sentence.segments for cue in segment.cues}
    stops = {segment.start for segment in sentence.segments if segment.joint is Joint.STOP}
    start = 0
    for colon, word in enumerate(words):
        if colon in stops and word != ":":
            start = colon
        if word != ":":
            continue
        heading, start = range(start, colon), colon + 1
        topics = [at for at in heading if at in named]
        # "Small left effusion: no loculation" states its finding.
        is_statement = any(
            at in cues
            or words[at] in grammar.singular_verbs
            or (at not in named and words[at] in grammar.openers | grammar.weak_openers)
            for at in heading[:_HEADING_LENGTH]
        )
        if not topics or is_statement or len(heading) > _HEADING_LENGTH:
            continue
        cue = _answer(grammar, sentence, heading, named, cues, effects, governors)
        if cue and cue.effect in effects:
            for at in topics:
                governors[at] = cue


def _answer(
    grammar: GrammarFile,
    sentence: Sentence,
    heading: range,
    named: set[int],
    cues: dict[int, Cue],
    effects: frozenset[Effect],
    governors: Sequence[Cue | None],
) -> Cue | None:
    words, colon = sentence.words, heading.stop
    body = range(colon + 1, min(colon + _BODY_LENGTH, len(words) - 1))
    silence = Cue(colon, colon + 1, Effect.HYPOTHESIS, looks_back=True)
    topics = {words[at].removesuffix("s") for at in heading if at in named}
    if not body or any(at in named and words[at].removesuffix("s") in topics for at in body):
        return silence
    is_device = Effect.REMOVAL in effects
    is_category = any(
        words[at] in ("/", "and", "or", "&", ",") or words[at].endswith(("es", "ns", "ts", "rs"))
        for at in heading
    )
    for at in (colon, *body):
        if words[at] in ("with", "without") and at > colon + 1 and words[colon + 1] in _SIDES:
            return None
        if cue := cues.get(at):
            # "Pacemaker: no lead fracture" denies something else.
            is_about_more = is_device and not is_category and len(words) - cue.end > 3
            if cue.effect is Effect.DENIAL:
                return None if is_about_more else cue
            # "Opacity: probably pneumonia" is sure of the opacity.
            return None if at == colon + 1 and not named.isdisjoint(body) else cue
        phrase = [words[at], *(words[n] for n in takewhile(named.__contains__, count(at)))]
        if not is_device and not grammar.verdicts.isdisjoint(phrase):
            return Cue(at, at + 1, Effect.DENIAL, looks_back=True)
        if at in named:
            hedge = next(filter(None, (governors[later] for later in body if later in named)), None)
            return silence if is_category or (hedge and hedge.effect is Effect.DENIAL) else hedge
        if words[at] in (",", ";", "yes", "present", "positive") or words[at] in grammar.openers:
            return None
    has_verb = any(words[at] in grammar.singular_verbs | grammar.other_verbs for at in body)
    is_sighted = any(words[at] in grammar.sightings or words[at] == "there" for at in body)
    return silence if has_verb and not (is_device or is_sighted) else None

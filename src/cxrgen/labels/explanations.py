"""Why the built-in labeler gave a report its labels, in words."""

from cxrgen.labels.labeler import Labeler, Mention
from cxrgen.labels.observations import NEGATIVE, NO_FINDING, POSITIVE, UNCERTAIN

_WORDS = {POSITIVE: "positive", NEGATIVE: "negative", UNCERTAIN: "uncertain"}


def explain_labels(labeler: Labeler, report: str) -> str:
    """A line per mention, also for those that a stronger one overrules."""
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

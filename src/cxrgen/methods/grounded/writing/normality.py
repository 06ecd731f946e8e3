"""Which sentences say nothing but that something is normal or absent.

The labeler's silence is not enough: it passes over low lung volumes, surgical clips, the views
taken and other languages. So a sentence must give a verdict, and in known words alone.
"""

import re
from collections.abc import Sequence

from cxrgen.labels.labeler import Mention
from cxrgen.labels.observations import NEGATIVE

_VERDICTS = (
    "(with[ ])?no|not|nothing|without|negative|free"
    "|normal(ly)?|clear|unremarkable|intact|midline|well"
)
# There is no side or de-identifier's mask here, and no word that brings in an exception.
_KNOWN = re.compile(
    rf"""{_VERDICTS}
    |the|an?|and|n?or|of|for|in|to|within|under|below|there|both|any|we
    |is|are|(appear|look|show|see|suggest|reveal|demonstrate)s?
    |seen|found|noted|present|identified|demonstrated|detected|visible|visualized|imaged
    |heart|cardiac|cardio|(cardio)?(mediastin(um|al)|pulmonary)|hil(a|ar)|aort(a|ic)|trachea
    |lungs?|pleural?|airways|vascula(r|rity|ture)|central|diaphragms?|chest|(intra)?thora(x|cic)
    |bon(es?|y)|osseo?us|skeletal|ribs?|spine|soft|tissues?|upper[ ]abdomen
    |size|contours?|silhouettes?|configuration|appearance|caliber|limits|volumes|patient|age
    |structures|collections?|spaces?|areas?|air|airspace|alveolar|inflated|expanded|aerated
    |bilaterally|evidence|signs?|findings?|abnormalit(y|ies)|disease|process
    |focal|acute|active|large|displaced|suspicious|definite|typical|convincing|overt
    |noncalcified|overall|grossly|significantly|specifically|[,.-]""",
    re.VERBOSE,
)


def says_only_normal(sentence: str, mentions: Sequence[Mention]) -> bool:
    """`mentions` are the labeler's, of this sentence. What they deny counts as known."""
    if any(mention.value != NEGATIVE for mention in mentions):
        return False
    denied = {word for mention in mentions for word in mention.phrase.split()}
    words = re.findall(r"upper abdomen|with no\b|\w+|\S", sentence.lower())
    has_verdict = any(re.fullmatch(_VERDICTS, word) for word in words)
    return has_verdict and all(word in denied or _KNOWN.fullmatch(word) for word in words)

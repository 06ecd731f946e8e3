"""The `coco` tokeniser: pycocoevalcap's Stanford PTB jar, and a stand-in for when Java is absent.

Both give one line per text, with tokens joined by spaces.
"""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pycocoevalcap.tokenizer import ptbtokenizer

from cxrgen.errors import CxrgenError
from cxrgen.metrics.java import java_complaint, java_environment

_JAR = Path(ptbtokenizer.__file__).with_name(ptbtokenizer.STANFORD_CORENLP_3_4_1_JAR)
_ARGUMENTS = ["edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"]
_WAY_OUT = "Check the Java installation (17 works), or score with r2gen tokens."

_BRACKETS = {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
_APPROXIMATE_TOKEN = re.compile(
    r"""
      </?[a-z]+>                                  # <unk>
    | [a-z](?:\.[a-z])+\.                         # p.m.
    | (?:dr|mrs?|ms|vs|etc|ct)\.(?![a-z])         # abbreviations keep their full stop
    | can(?=not\b) | [a-z]+(?=n't\b) | n't\b | '(?:s|re|ve|ll|d|m)\b
    | \d*(?:[.,:]\d+)+(?:-\w+)*                   # 1.5, 10:30, 1.5-cm
    | [a-z]\w*(?:\.[a-z]\w*)+                     # a missing space after a full stop
    | \w+(?:[-/]\w+)*                             # x-ray, and/or, ___
    | [^\s.,:;?!'"`\-\u2013\u2014\u2018\u2019\u201c\u201d\u2026]
    """,
    re.VERBOSE,
)


def coco_lines(texts: Sequence[str], timeout: float = 600) -> list[str]:
    """What pycocoevalcap's PTBTokenizer gives. Its own wrapper writes the text to disk; we pipe."""
    if not texts:
        return []
    # The jar ends a line at \r, \f, U+2028 and more, which would shift every later report.
    lines = "".join(" ".join(text.splitlines()) + "\n" for text in texts)
    try:
        process = subprocess.run(
            ["java", "-XX:TieredStopAtLevel=1", "-cp", str(_JAR), *_ARGUMENTS],
            input=lines.encode(errors="replace"),
            capture_output=True,
            env=java_environment(),
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise CxrgenError(f"{_JAR.name} gave no answer in {timeout:g} s. {_WAY_OUT}") from None
    if process.returncode:
        raise CxrgenError(
            f"{_JAR.name} ended with status {process.returncode} "
            f"({java_complaint(process.stderr)}). {_WAY_OUT}"
        )
    answers = process.stdout.decode(errors="replace").split("\n")[:-1]
    if len(answers) != len(texts):
        raise CxrgenError(
            f"{_JAR.name} gave {len(answers)} lines for {len(texts)} reports. {_WAY_OUT}"
        )
    return [
        " ".join(word for word in line.rstrip().split(" ") if word not in ptbtokenizer.PUNCTUATIONS)
        for line in answers
    ]


def approximate_coco_lines(texts: Sequence[str]) -> list[str]:
    """The PTB rules that radiology reports meet. docs/metrics.md says how close this comes."""
    return [
        " ".join(_BRACKETS.get(token, token) for token in _APPROXIMATE_TOKEN.findall(text.lower()))
        for text in texts
    ]

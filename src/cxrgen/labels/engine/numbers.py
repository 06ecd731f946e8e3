"""Numbers that stand for a verdict, put into words: probabilities and the heart's ratio."""

import re

NUMBER = r"(\d{1,3}(?:[.,]\d+)?|\.\d+)"
# A heart is enlarged if it spans more than half of the chest.
_NORMAL_RATIO = 0.5
_LIKELY = 0.5
# A pneumothorax is sized in percent, though not below this.
_SMALLEST_SIZE = 0.1

_CHANCE = r"(?:probability|likelihood|chances?|odds|confidence|score|prob|p)"
_VALUE = (
    r"(?:about |approximately |only |less than |under |[<~] ?)?"
    r"(?P<value>0\.\d{1,20}(?!\d)|\d{1,3}(?:\.\d{1,20})? ?(?:%|percent))"
)
_LOW = r"(?:very |extremely |quite )?(?:low|negligible|minimal|zero|remote|slim)"
# A classifier's output: "Edema: 0.91", "Edema (4%)", "Edema, probability 0.2".
_SCORED = re.compile(
    rf"(?<=[A-Za-z])\)?(?:(?P<named>(?:[:,=]| has an?| with an?)?\s{{0,4}}[(-]? ?"
    rf"\b{_CHANCE} ?(?:[:=]|of)? ?)"
    rf"|(?P<marked> ?[:=(\t\u2013\u2014-] ?)| ){_VALUE}(?: {_CHANCE}| likely)?\)?"
    r"(?= ?(?:[,;\n]|\.(?!\d)|$))",
    re.I,
)
_LOW_SCORED = re.compile(
    rf"(?<=[A-Za-z])(?: ?[:(-] ?{_LOW} {_CHANCE}\b(?! of| for)| \(?{_CHANCE}: {_LOW}\b)\)?", re.I
)
_CHANCE_OF = re.compile(rf"\b(?:an? )?(?:{_VALUE}|{_LOW}) {_CHANCE} (?:of|for)\b", re.I)
_CHANCE_IS = re.compile(
    rf"\b{_CHANCE} (?:of|for|that (?:this|there|it) is) (?:an? )?"
    rf"(?P<name>[a-z ,-]{{1,60}}?)(?: is| are| appears| at|:) (?:{_VALUE}|{_LOW}\b)",
    re.I,
)
# A number after one of these measures a finding, or is the confidence in an answer.
_IS_STATED = re.compile(
    r"\b(?:left|right|apical|size|volume|ratio|ctr|yes|no|true|false|present|absent|positive"
    r"|negative|normal|increased|loss|collapse|compression|fraction)\b[^,;.\n]*\Z"
    r"|(?:occupying|occupies|measuring|\b(?:about|approximately|by|of|is|to|measures))\Z",
    re.I,
)


def word_probabilities(text: str) -> str:
    """A probability under one half denies its finding: "Edema: 4%" is "Edema: no"."""
    lower = text.lower()
    if not any(
        word in lower for word in ("%", "0.", "percent", "probability", "likeli", "odds", "chance")
    ):
        return text
    text = _CHANCE_IS.sub(lambda m: m[0] if _is_likely(m) else f"no {m['name']}", text)
    text = _CHANCE_OF.sub(lambda m: "likely" if _is_likely(m) else "no", text)
    is_table = len(_SCORED.findall(text)) > 1

    def answer(score: re.Match[str]) -> str:
        before = score.string[max(0, score.start() - 30) : score.start()]
        is_size = "%" in score["value"] and before.lower().endswith("thorax")
        is_lone_size = is_size and not is_table and _share(score) >= _SMALLEST_SIZE
        is_score = score["named"] or ((is_table or score["marked"]) and not is_lone_size)
        if not is_score or _IS_STATED.search(before):
            return score[0]
        return ": yes" if _is_likely(score) else ": no"

    return _LOW_SCORED.sub(": no", _SCORED.sub(answer, text))


def _share(score: re.Match[str]) -> float:
    number = score["value"].lower().removesuffix("%").removesuffix("percent")
    return float(number) / (1 if number == score["value"] else 100)


def _is_likely(score: re.Match[str]) -> bool:
    return bool(score["value"]) and _share(score) >= _LIKELY


def judge_ratio(match: re.Match[str]) -> str:
    """Says what a cardiothoracic ratio means: "CTR (increased) is 0.62"."""
    name, link, value, width = match.groups()
    ratio = float(value.replace(",", "."))
    ratio /= float(width.replace(",", ".")) or 1 if width else 100 if ratio > 1 else 1
    if re.search(">|more|greater|above|over|exceed", link, re.I):
        ratio += -0.001 if re.search(r"\bnot?\b", link, re.I) else 0.001
    elif re.search("<|less|below|under", link, re.I):
        ratio = _NORMAL_RATIO
    # The writer's own verdict stands: 0.52 may be normal on a portable film.
    clause = link + match.string[match.end() : match.end() + 40].split(". ")[0]
    if not 0.25 < ratio < 0.9 or (ratio > _NORMAL_RATIO and "normal limits" in clause.lower()):
        return match[0]
    verdict = "increased" if ratio > _NORMAL_RATIO else "normal"
    return f"{name} ({verdict}){match[0][len(name) :]}"

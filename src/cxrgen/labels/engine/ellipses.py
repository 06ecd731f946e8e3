"""Findings that a sentence leaves implied: "no effusion on the left, but one on the right"."""

import re
from collections.abc import Iterator, Sequence

_CONTRAST = (
    r"(?:\b(?:but|though|although|however|yet|whereas|while|only|except(?: for)?|apart from),?|;)"
)
_SIZE = r"(?:small|tiny|trace|large|moderate|big|new|subtle|left|right|sided|apical|basal|very)"
_SIDE = r"(?:on|in|at) the (?:left|right|other)\b"
_HALF = r"the (?:left|right|other)(?: \w+)?"
_IMPLIED = re.compile(
    rf"(?:{_CONTRAST} |^|\band (?=[\w ]{{0,20}}one is \w+ (?:here|{_SIDE})))"
    rf"(?:there (?:is|are|may be) |I (?:do )?see |{_HALF} (?:has|shows|contains) )?"
    rf"(?:(?:an?|the) )?(?:{_SIZE}[ -]){{0,3}}"
    r"(?P<stand_in>ones?|two|three|several|some|a trace|a little)"
    r"(?= (?:on|in|at|of) the | (?:is|are|persists?|remains?|may|cannot|could)\b|\.?$)"
    rf"|{_CONTRAST} (?=(?:is )?(?:present|seen|visible|positive) {_SIDE})"
    rf"|{_CONTRAST} {_HALF} does(?=\.?$)"
    rf"|\b(?:except|other than|apart from) (?={_SIDE})",
    re.I,
)
# The last word of the thing that is denied or, if nothing is, of the sentence's subject.
_HEAD = (
    r"(?:(?:\w+ )?(?:evidence|signs?) of )?(?:[\w-]+ ){0,4}?(?P<name>[a-z]+)"
    r"(?=[,;.]| (?:on|in|at|of|is|are|was|were|has|have|seen"
    r"|but|though|although|except|other|apart)\b)"
)
_DENIED = re.compile(rf"\b(?:no|without|any) {_HEAD}", re.I)
_SUBJECT = re.compile(rf"(?!there ){_HEAD}", re.I)
# An answer to a list of findings, which shows that the list only named them.
_NONE_FOUND = re.compile(
    r"(?:(?:I|we) (?:found|find|see|saw) (?:none|neither)(?: of \w+)?"
    r"|(?:none|neither)(?: of (?:these|them|those|which))?(?: \w+)? (?:is|are|was|were|appl)\w*"
    r"(?: (?:seen|present|found|visible|evident|identified|detected))?"
    r"|(?:all|both)(?: of \w+)? (?:are |were )?(?:absent|negative))(?: here)?\.?$",
    re.I,
)
_IS_LIST = re.compile(
    r"(?!.*\b(?:no|there|seen|noted|present|left|right)\b).*(?:,| and | or )", re.I
)
# A search, and a result that does not name the finding again: "and found one on the right".
_SEARCH = re.compile(
    r"\b(?:look|search|check|evaluat|assess|examin|inspect|screen|review|scan|scrutini|analy|survey)"
    r"\w*(?: [\w-]+){0,6}? for (?:(?:an?|any|possible|signs? of|evidence of) )*+"
    r"(?P<sought>[a-z][a-z, -]{2,80}?)"
    r"(?:\.?$|(?:[,;:]| -+| ?[\u2013\u2014]|,? (?:and|but))? ?\b(?=(?:and |but )?"
    r"(?:which|it|they|there|both|all|one|two|some|several|I|we|did|(?:is|was) positive"
    r"|(?:\w+ly )?(?:found|identified|saw|detected|noted|spotted))\b))",
    re.I,
)
_FOUND = r"(?:found|seen|identified|detected|noted|spotted|confirmed|observed|located)"
_RESULT = re.compile(
    r"(?:and |but )?(?:(?:is|was) positive"
    r"|(?:which|it|they|both|all(?: \w+)?|(?P<some>one|two|some|several)) "
    r"(?P<verb>(?:is|are|was|were|(?:may|might|could|can) be|appears? to be|ha(?:s|ve) been) "
    rf"(?:\w+ly |indeed |also |still |again )?(?:{_FOUND}|present|visible|evident|apparent|there)\b"
    # "It is seen in heart failure" teaches.
    r"(?! (?:in|with) (?!the |both |this |each |left |right ))"
    rf"|(?:is|are) (?={_SIZE}\b|mild|severe|extensive|bilateral|{_SIDE}))"
    rf"|(?:which )?(?:(?:I|we) )?(?:(?:did|do|can|have|\w+ly) )?"
    rf"(?:{_FOUND}|find|see|saw|there (?:is|are|was|were))"
    rf"(?: an?)?(?P<size>(?: {_SIZE}){{0,3}})"
    r"(?: (?:it|them|both|(?P<count>ones?|two|three|four|some|several|many|few|little|amount)))?"
    r"(?= (?:on|in|at|along|bilaterally)\b|[.,]|$))",
    re.I,
)
_REACH = 200  # In characters.
# A quick test that spares most sentences the slow pattern. Each of its matches has one of these.
_HINT = re.compile(r"one|two|three|several|some|trace|little|does|the (?:left|right|other)")


def with_implied_findings(sentences: Sequence[str]) -> Iterator[str]:
    """Each sentence, with the finding's name in the place where it is implied."""
    for previous, sentence in zip(["", *sentences], sentences, strict=False):
        if _HINT.search(sentence.lower()) and (implied := _IMPLIED.search(sentence)):
            # Without a contrast, only a side shows that "one" is a finding.
            has_side = re.search(r"\b(?:left|right)\b", sentence, re.I)
            before = sentence[: implied.start() + 8] if implied.start() else previous
            denied = list(_DENIED.finditer(before[-_REACH:]))
            named = denied[-1] if denied else _SUBJECT.match(before)
            if named and (implied.start() or has_side):
                start = implied.start("stand_in") if implied["stand_in"] else implied.end()
                rest = sentence[implied.end() :].lstrip()
                yield f"{sentence[:start].rstrip()} {named['name'].lower()} {rest}".strip()
                continue
        yield sentence


def with_search_results(sentences: Sequence[str]) -> Iterator[str]:
    """Each sentence, with what was looked for in the place where it is said to be found."""
    sought = ""
    for sentence in sentences:
        stated = _stated_result(sought, sentence) if sought else None
        sought = ""
        if not stated and " for " in sentence.lower() and (search := _SEARCH.search(sentence)):
            rest = sentence[search.end() :]
            sought = "" if rest else search["sought"]
            if result := _stated_result(search["sought"], rest):
                stated = f"{sentence[: search.end('sought')]}; {result}"
        yield stated or sentence


def _stated_result(sought: str, text: str) -> str | None:
    if not (result := _RESULT.match(text)):
        return None
    # "One" of a list is any of them.
    if (result["some"] or result["count"]) and re.search(r",| and | or ", sought):
        sought = "possibly " + re.sub(r",? and |,(?! or )", " or ", sought)
    parts = (result["size"], sought, result["verb"], text[result.end() :])
    return " ".join(" ".join(filter(None, parts)).split()).replace(" .", ".")


def without_dismissed_lists(sentences: Sequence[str]) -> Iterator[str]:
    """Leaves out a list such as "Edema, effusion and mass", if "None is present" follows."""
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        listed, _, answer = sentence.rpartition("; ")
        if not _dismisses(following, sentence):
            yield answer if listed and _dismisses(answer, listed) else sentence


def _dismisses(answer: str, listed: str) -> bool:
    return bool(_NONE_FOUND.match(answer) and _IS_LIST.match(listed))

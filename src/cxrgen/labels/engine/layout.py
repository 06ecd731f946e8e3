"""From a report's layout to plain statements: Markdown, JSON, tables, checklists and lists."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cxrgen.labels.engine.numbers import NUMBER, judge_ratio, word_probabilities
from cxrgen.labels.engine.rule_files import GrammarFile, Wordings
from cxrgen.text.sentences import split_sentences

BLANK_LINE = r"\n[ \t\r]*\n"
# These end a statement, if not a sentence: "2)", a bullet, a full stop with no space.
_BREAK = re.compile(rf"{BLANK_LINE}| \(?\d\) |[\u2022|] |\.(?<=[A-Za-z]{{3}}\.)(?=[A-Za-z]{{2}})")
_WRAP_WIDTH = 60
_UNFINISHED = re.compile(
    r"(?:[,:/-]|(?<!: )\b(?:no|not|of|for|or|and|with|without|the|an?|is|are|to|in|by|any))$", re.I
)
_HEADING = r"[A-Za-z][A-Za-z /&()-]{1,40}:"
_FIELD = re.compile(_HEADING)
_NEXT_FIELD = re.compile(rf"(:[^:,;.\n]{{1,40}})[,;] ?(?={_HEADING})")

_QUESTION = re.compile(
    r"(?:^|(?<=[.:*-] ))(?:is|are) there (?:any |an? )?([^?.\n]{1,60})\?", re.I | re.M
)
# "As for an effusion, I see none" is read as a heading and its answer.
_TOPIC = re.compile(
    r"(?:Regarding|As for|As to|In terms of|With (?:regards?|respect) to) "
    r"(?!the )(?:an? |any )?([a-z -]{1,40}),"
)
_GLOSS = re.compile(r" \((?:an?|the|i\.e\.,?|meaning|which|that is,?) [^()\n]{1,120}\)")
_DENIES = re.compile(r"\b(?:no|not|without|free of)\b[^.;:\n]*\Z", re.I)

_HAS_LAYOUT = re.compile(r"[^\w .,;'/%]|_")
# A tag counts as a field of XML only if the text also closes it.
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]{0,40})>")
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})>(\s*(?=<[A-Za-z]))?")
_JSON_KEY = re.compile(r"""["']([A-Za-z][\w /-]{0,40})["'] ?:\s*""")
_JSON_VERDICT = re.compile(
    r"""["']?[,:]\s*\{?\s*["'](?:present|presence|status|detected|value)["'](?=\s*:)"""
)
_JSON_LIST = re.compile(r"\[([^][{}]*)\]")
_JSON_MARK = re.compile(r"""```\w*|[][{}"]|(?<!\w)'|'(?!\w)""")
_TITLE = re.compile(r"^ *(?:#{1,6} +(.+)|\*\*([^*\n]+)\*\*(?=\n+ *(?:[-*] |[^*\n])))$", re.M)
# A dash is a heading's colon after bold type, or if what follows denies the same word.
_DASHED_HEADING = re.compile(
    r"\*\*([^*\n:]{1,40})\*\* ?[-\u2013\u2014] "
    r"|\b(\w{4,20}?)s? [-\u2013\u2014] (?=(?:there [a-z]+ )?no [^.\n]{0,30}\2)",
    re.I,
)
_EMPHASIS = re.compile(
    r"\*\*+|`+|(?<=\S)\*|\*(?=\S)|(?<!\w)_{1,2}(?=[^\W_])|(?<=[^\s_])_{1,2}(?!\w)"
)
_SNAKE_CASE = re.compile(r"(?<=[A-Za-z])_(?=[A-Za-z])")
_RULED_LINE = re.compile(r"[-=:|+ ]*")
_BULLET = re.compile(
    r"([ \t]*)(?:([-*+>\u2013\u2014o] |-(?=[A-Z])|[\u2022\u00b7\u25aa\u25cf\u25e6])"
    r"|\(?\w{1,2}\) |\d{1,2}\. )"
)
_OPEN_LEAD = re.compile(r"(?:(?<= of)|(?<= for)|(?<=No)):$")
_BARE_ITEM = re.compile(r"[A-Z][a-z]+(?: [a-z]+){0,2}")
_TICKED, _UNTICKED = (
    r"(?:\[[xX\u2713]\]|[\u2611\u2612\u2713\u2714\u2705])",
    r"(?:\[ ?\]|[\u2610\u2717\u2718\u274c])",
)
_TICKS = (
    (re.compile(rf"{_UNTICKED} ?(?:yes|no|present|absent)\b(?! \w)", re.I), ""),
    (re.compile(rf":? ?{_TICKED} ?(?=(?:yes|no|present|absent)\b(?! \w))", re.I), ": "),
    (re.compile(rf"{_UNTICKED} ?(?=\w)|^\(-\) ?", re.M), "\n- No "),
    (re.compile(rf"{_TICKED} ?(?=\w)|^\(\+\) ?", re.M), "\n- "),
    (re.compile(rf":? ?(?:{_UNTICKED}|\(-\)|(?<![\w-])-ve\b(?! for))|: ?-$", re.M), ": no"),
    (re.compile(rf":? ?(?:{_TICKED}|\(\+\)|\+ve\b(?! for))|: ?\+{{1,3}}$", re.M), ": yes"),
)
_TWO_DIGITS = re.compile(r"[\d.]\d")


def any_of(wordings: Wordings) -> str:
    """A pattern for these phrases, longest first."""
    choices = (r"[\s-]*".join(map(re.escape, words)) for words in wordings)
    return "|".join(sorted(choices, key=len, reverse=True)) or "(?!)"


class Layout:
    def __init__(self, grammar: GrammarFile) -> None:
        self._answers = {
            " ".join(words).replace(" / ", "/"): meaning
            for meaning, wordings in grammar.answers
            for words in wordings
        }
        self._verdicts = grammar.verdicts
        answer = "|".join(map(re.escape, self._answers)) or "(?!)"
        self._answer = re.compile(
            rf"(?<=[A-Za-z)])(?: {{0,9}}(?:[:=?\t\u2013\u2014]|-?- |\.{{3,40}})\s{{0,9}}"
            r"(?:A(?:nswer)?: )?"
            rf"(-1|{answer})(?:\.0)?(?= ?(?:[,;|\n]|\.(?!\d)|$))"
            r"|(?: {1,40}|,)(Yes|No)$(?!\n(?-i:[a-z])))",
            re.I | re.M,
        )
        headers = any_of(
            grammar.history_headers + grammar.disclaimer_headers + grammar.report_headers
        )
        self._bare_header = re.compile(rf"^ *({headers})(?: *$| ?[-\u2013] )", re.I | re.M)
        self._denying = re.compile(
            rf"(^|\. |- )(?:(?:the following|these) [a-z ]{{0,30}})?"
            rf"(?:{any_of(grammar.denying_headers)}):",
            re.I | re.M,
        )
        self._ratio = re.compile(
            rf"\b({any_of(grammar.ratios)})\b([^\d.;,]{{0,30}}?){NUMBER}"
            rf"(?: ?(?:cm|mm)? ?[/:] ?{NUMBER})?",
            re.I,
        )

    def plain(self, text: str) -> str:
        """The text with each item, row or answer as a paragraph: "Pneumothorax: no"."""
        text = text.replace("C.T.R.", "CTR").replace("C.T. r", "CT r").replace("C.T. R", "CT R")
        text = text.replace("C/T r", "CT r").replace("C/T R", "CT R")
        if _TWO_DIGITS.search(text):
            text = self._ratio.sub(judge_ratio, text)
        text = _TOPIC.sub(r"\1:", text)
        if not _HAS_LAYOUT.search(text):
            return word_probabilities(text)
        if "</" in text:
            text = _from_xml(text)
        if "{" in text and _JSON_KEY.search(text):
            text = _from_json(text)
        text = _DASHED_HEADING.sub(lambda heading: f"{heading[1] or heading[2]}: ", text)
        text = _TITLE.sub(lambda title: f"\n{(title[1] or title[2]).strip('*:# ')}:", text)
        text = _SNAKE_CASE.sub(" ", _EMPHASIS.sub("", text))
        text = "\n".join(self._table_rows(text.split("\n")))
        for mark, words in _TICKS:
            text = mark.sub(words, text)
        text = _GLOSS.sub(_without_denied_gloss, word_probabilities(text))
        text = self._answer.sub(self._plain_answer, _QUESTION.sub(r"\n\n\1:", text))
        text = self._denying.sub(r"\1No:", self._bare_header.sub(r"\1: ", text))
        return _NEXT_FIELD.sub(r"\1\n\n", "\n".join(_list_items(text.split("\n"))))

    def _plain_answer(self, match: re.Match[str]) -> str:
        # In prose, which has full stops, a line may happen to end in "No".
        if match[2] and (
            match[2].islower()
            or "." in match.string[max(0, match.start() - 200) : match.end() + 200]
            or not match.string[match.start() - 1].islower()
        ):
            return match[0]
        written = (match[1] or match[2]).lower()
        is_list_number = written == "1" and match.string.startswith(". ", match.end())
        if is_list_number or written in self._verdicts:
            return match[0] if is_list_number else f": {written}"
        meaning = self._answers.get(written, "uncertain")
        return f": {_PLAIN_ANSWERS[meaning]}"

    def _table_rows(self, lines: list[str]) -> Iterator[str]:
        """Turn each row into "name: value". A row of answers takes its names from the row above."""
        rows = [
            [cell.strip() for cell in line.strip("| ").split("|")] if "|" in line else [line]
            for line in lines
            if not (line.strip() and _RULED_LINE.fullmatch(line))
        ]
        for row, below in pairwise([*rows, []]):
            if len(row) == 1:
                yield row[0]
            elif len(below) == len(row) and self._are_answers(below):
                yield from (f"\n{name}: {value}\n" for name, value in zip(row, below, strict=True))
            elif ":" in row[0] or row[0].endswith("."):
                yield from (f"\n{cell}\n" for cell in row)
            elif not self._are_answers(row):
                name, *values = row[row[0].isdigit() :]
                yield f"\n{name}: {', '.join(filter(None, values))}\n"

    def _are_answers(self, cells: list[str]) -> bool:
        return all(cell.lower() in self._answers for cell in cells)


_PLAIN_ANSWERS = {
    "present": "yes",
    "absent": "no",
    "uncertain": "possible",
    "blank": "not assessed",
}


def statements(text: str) -> list[str]:
    """The sentences of a plain text, where a line may end one as a full stop does."""
    lines = (line for piece in _BREAK.split(text) for line in _unwrapped_lines(piece))
    return [sentence for line in lines for sentence in split_sentences(line)]


def _unwrapped_lines(text: str) -> list[str]:
    lines = [line.strip() for line in text.strip().split("\n")]
    if len(lines) == 1:
        return lines
    has_case = any(map(str.islower, text.split()))  # Capitals mean nothing if every word has one.
    pieces = [lines[0]]
    for above, line in pairwise(lines):
        is_capital = line[:1].isupper() and (line[1:2].islower() or len(above) < _WRAP_WIDTH)
        starts = (has_case and is_capital and not line.startswith("XX")) or _FIELD.match(line)
        pieces += ["\n" if starts and not _UNFINISHED.search(above[-9:]) else " ", line]
    return "".join(pieces).split("\n")


def _list_items(lines: list[str]) -> Iterator[str]:
    """Each bullet after the words that lead into its list: "No signs of: pneumothorax"."""
    # The open lead-ins with their depths. One that is no list item has the depth -1.
    leads: list[tuple[int, str]] = []
    waiting = after_gap = was_bare = was_dash = False
    for line in map(str.rstrip, lines):
        if not line:
            after_gap = True
            yield from [] if waiting else [""]
            continue
        bullet = _BULLET.match(line)
        depth = 2 * len(bullet[1]) + bool(bullet[2]) if bullet else -1
        item = line[bullet.end() :].strip() if bullet else line.strip()
        is_item = bool(bullet)
        if not bullet and leads and (waiting or not after_gap) and _BARE_ITEM.fullmatch(item):
            is_item, depth = (
                (waiting or was_bare) and not _UNFINISHED.search(item),
                leads[-1][0] + 1,
            )
        was_bare = is_item and not bullet
        # A number after a gap starts the next section, if the list so far was of dashes.
        is_next = after_gap and not waiting and was_dash and not (bullet and bullet[2])
        ends, was_dash = not is_item or is_next, bool(bullet and bullet[2])
        was_waiting, waiting, after_gap = waiting, item.endswith(":"), False
        above = leads[-1][1] if leads else ""
        leads = [] if ends else [lead for lead in leads[-3:] if lead[0] < depth]
        if was_waiting and not leads:
            continues = not (bullet or waiting or _FIELD.match(item))
            yield above if continues else f"{above}\n"
        if waiting:
            start, _, lead = item.rpartition(". ")
            leads.append((depth, lead[-200:]))
            yield f"{start}. {lead[:-200]}\n" if start else f"{lead[:-200]}\n"
        else:
            # Without its colon, "no signs of" runs on into an item that has a heading.
            before = (_OPEN_LEAD.sub("", lead) if ":" in item else lead for _, lead in leads)
            yield " ".join(["\n", *before, item]) if is_item else item
    if waiting:
        yield leads[-1][1]


def _without_denied_gloss(gloss: re.Match[str]) -> str:
    """Drop brackets that only explain what is denied: "no effusion (a layer of fluid)"."""
    is_denied = _DENIES.search(gloss.string[max(0, gloss.start() - 150) : gloss.start()])
    return (
        ""
        if is_denied and not re.search(r"\b(?:left|right|seen|noted|present)\b", gloss[0])
        else gloss[0]
    )


def _from_xml(text: str) -> str:
    """Turn a tag around text into its heading, and drop a tag around other tags."""
    closed = set(_CLOSING_TAG.findall(text))

    def plain(tag: re.Match[str]) -> str:
        if tag[2] not in closed:
            return tag[0]
        return "\n\n" if tag[1] or tag[3] is not None else f"\n\n{tag[2]}: "

    return _TAG.sub(plain, text)


def _from_json(text: str) -> str:
    """Turn keys into headings. No parser is used, since a model's JSON is often faulty."""
    text = _JSON_VERDICT.sub('"', text).replace("[]", "none")
    text = _JSON_LIST.sub(
        lambda items: re.sub(r"""(?<=["']),|^(?=\s*\S)""", "\n- ", " ".join(items[1].split())), text
    )
    text = _JSON_MARK.sub("", _JSON_KEY.sub(r"\n\n\1: ", re.sub(r":\s*\n- ", ": \0- ", text)))
    return re.sub(r", *$", "", text.replace("\0", "\n"), flags=re.M)

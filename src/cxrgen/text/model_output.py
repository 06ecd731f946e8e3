"""The report in what a language model wrote, without its reasoning, its prompt or its tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cxrgen.text.unmarked_output import speaks_of_chest, without_opening

# A quick test for a plain report: every tag, token and turn has one of these.
_MARKS = ("<", "[", "{", "\u25c1", "assistant", "model", "response:", "analysis")
_BAR = r"[|\uff5c]"

# A chat template's marks. Each names who speaks next, or is the token that ends a prompt.
_ROLE = r"(?:(?P<reply>assistant|model|chatbot)|user|human|system|developer|tool)"
_TURN_TOKENS = re.compile(
    rf"(?:<start_of_turn>|<\|turn>|<{_BAR}(?:im_start|start|start_header_id|start_of_role)?"
    rf"(?:{_BAR}> ?)?){_ROLE}(?:(?:_token)?{_BAR}>|(?![a-z]))"
    r"|\[INST\]|<<SYS>>|(?P<prompt_end>\[/INST\])",
    re.I,
)
# The same as plain words, which a report's header can have too: "User: jsmith".
_TURN_WORDS = re.compile(
    r"(?:###? ?|(?<![^\s>.?])(?<!(?i:ician|ology|dical|gical) )(?<!(?i:ician's) ))"
    r"(?:USER|HUMAN|User|Human|(?P<reply>ASSISTANT|Assistant)):"
    r"|^(?:user|human|(?P<colon_reply>assistant)):"
    r"|### ?(?:Instruction|(?P<response>Response)):"
    r"|^(?:user|User)\r?$|(?P<line_reply>(?<![^\n.?!])(?:assistant|model)\r?$|^Assistant\r?$)",
    re.M,
)

_THOUGHT = r"(?:seed:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad|reflection)"
_REASONING = re.compile(
    rf"(?P<opens>[<\u25c1]{_THOUGHT} ?[>\u25b7]|\[THINK\]|<unused94>|<\|channel>"
    r"|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel\|>(?:analysis|commentary)"
    r"|\A(?-i:analysis(?=[A-Z])))"
    rf"|[<\u25c1]/{_THOUGHT} ?[>\u25b7]|\[/THINK\]|<unused95>|<channel\|>"
    r"|<\|(?:end_of_thought|end_thinking)\|>|<\|channel\|>final|assistantfinal"
    r"|(?=<(?:final_)?answer>)(?P<answer>)",
    re.I,
)
_ANSWER = re.compile(r"<(/?)(?:final_)?answer>", re.I)

# "<unk>" stays, since it stands for a word of the report.
_TOKEN = (
    rf"<{_BAR}[\w\u2581]{{1,40}}{_BAR}>|<turn\|>|\[(?:CLS|SEP|PAD|BOS|EOS|IMG)\]"
    r"|</?(?:s|[bes]os|pad|sep|start|end|(?:start|end)(?:seq|_of_[a-z]{1,12})|img|unused\d{1,4}"
    r"|image(?:_\w{1,20})?|fake_token_around_image|global-img)>"
)
_TOKENS = re.compile(rf"(?:(?:{_TOKEN})\s*)+")
_SEPARATOR = re.compile(r"\n|</s>|<sep>|\[SEP\]|<eos>|<end>")
_BOXED = re.compile(r"\s*+\\boxed\{(.*)\}\s*+", re.S)
# A report's header, with more of the report below it.
_LOGIN = re.compile(r"user: *+[\w.@-]++(?-i:,? [A-Z][\w.]*+){0,2} *+\r?\n(?!\s*+assistant:)", re.I)
# These answer a question, though they name nothing in the chest.
_BARE_REPLY = re.compile(r"\b(?:sorry|cannot|can't|unable)\b|^\W*+(?:yes|no)\W*+$", re.I)

# A list of chat messages that was printed into a cell, as JSON or as Python prints it.
_REPLY_ROLES = ("assistant", "model", "gpt")
_HAS_ROLE = re.compile(
    rf"""["'](?:role|from)["']: ?["'](?:user|human|system|{"|".join(_REPLY_ROLES)})["']"""
)
# No parser is used, since the list may be cut short, or hold objects such as <PIL.Image>.
_PIECE = re.compile(r"""[{}]|(["'])((?:\\.|(?!\1)[^\\])*+)\1?(\s*:)?""", re.S)
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": ""}


@dataclass
class _Mapping:
    """A message, or a part of its content, as far as it has been read."""

    key: str = ""
    texts: list[str] = field(default_factory=list)


def report_text(text: str) -> str:
    """The text without reasoning, an echoed prompt, a chat template or special tokens.

    A plain report comes back unchanged. Reasoning that was cut short gives "".
    """
    while any(map(text.lower().__contains__, _MARKS)) or without_opening(text) != text:
        # The turns come first, since a prompt may ask for reasoning "in <think> tags".
        replies = _printed_replies(text)
        report = _reply(text if replies is None else _last_report(replies))
        report = _answer("\n\n".join(_outside_reasoning(report)))
        report = _TOKENS.sub(lambda run: "\n\n" if _SEPARATOR.search(run[0]) else " ", report)
        report = without_opening(boxed[1] if (boxed := _BOXED.fullmatch(report)) else report)
        if report == text:
            break
        text = report.strip()
    return text


def _reply(text: str) -> str:
    """The model's last turn. Earlier ones are examples that the prompt gave."""
    marks = list(_TURN_TOKENS.finditer(text))
    if not marks:
        marks = list(_TURN_WORDS.finditer(text))
        replies = [mark for mark in marks if mark.lastgroup]
        is_chat = (
            replies
            and (
                not marks[0].lastgroup
                or replies[0].lastgroup == "response"
                # In a report, "model" alone on a line may be that of a pacemaker.
                or (
                    replies[0].lastgroup == "line_reply"
                    and (speaks_of_chest(text[marks[0].end() :]) or not speaks_of_chest(text))
                )
                or "<image>" in text[: marks[0].start()]
            )
        )
        if not is_chat or _is_signed_report(text[marks[0].start() : replies[0].start()]):
            return text
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    turns = [
        text[mark.end() : end] for mark, end in zip(marks, ends, strict=True) if mark.lastgroup
    ]
    if not turns:
        return text[: marks[0].start()]
    return _last_report(turns)


def _is_signed_report(turn: str) -> bool:
    """Whether what looks like a user's turn is a login and a report: "User: jsmith"."""
    login = _LOGIN.match(turn)
    body = turn[login.end() :] if login else ""
    return speaks_of_chest(body) and "?" not in body and without_opening(body) == body


def _last_report(replies: list[str]) -> str:
    """The last reply, passing over small talk such as "You are welcome"."""
    said = [reply for reply in replies if _TOKENS.sub("", reply).strip()]
    reports = [reply for reply in said if speaks_of_chest(reply) or _BARE_REPLY.search(reply)]
    return (reports or said or [""])[-1]


def _outside_reasoning(text: str) -> Iterator[str]:
    """A closing tag alone ends reasoning whose opening tag was part of the prompt."""
    kept: list[str] = []
    start, is_reasoning = 0, False
    for mark in _REASONING.finditer(text):
        if mark.lastgroup == "opens":
            kept += [] if is_reasoning else [text[start : mark.start()]]
            is_reasoning = True
        elif is_reasoning or mark.lastgroup != "answer":
            kept = kept if is_reasoning else []
            start, is_reasoning = mark.end(), False
    yield from kept
    if not is_reasoning:
        yield text[start:]


def _answer(text: str) -> str:
    """What is in the last <answer> tag, unless the text is a checklist of questions."""
    tags = list(_ANSWER.finditer(text))
    if not tags or "<question>" in text.lower():
        return text
    start = max((tag.end() for tag in tags if not tag[1]), default=0)
    return text[start : next((tag.start() for tag in tags if tag.start() >= start), None)]


def _printed_replies(text: str) -> list[str] | None:
    """The content of each of the model's messages, or None if the text is no printed chat."""
    if not text.lstrip().startswith(("[", "{")) or not _HAS_ROLE.search(text):
        return None
    mappings: list[_Mapping] = [_Mapping()]
    replies: list[list[str]] = []
    for piece in _PIECE.finditer(text):
        mapping = mappings[-1]
        if piece[0] == "{":
            # The parts of a message's content share its list of texts.
            mappings.append(_Mapping(texts=mapping.texts if mapping.key == "content" else []))
        elif piece[0] == "}":
            if len(mappings) > 1:
                mappings.pop()
        elif piece[3]:
            mapping.key = piece[2]
        elif mapping.key in ("role", "from") and piece[2] in _REPLY_ROLES:
            replies.append(mapping.texts)
        elif mapping.key in ("content", "text", "value"):
            mapping.texts.append(piece[2])
    return [_ESCAPE.sub(_unescape, "\n".join(reply)) for reply in replies]


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])

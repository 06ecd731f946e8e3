"""The report in what a language model wrote, without its reasoning, its prompt or its tokens."""

import re
from collections.abc import Iterator

from cxrgen.text.printed_chat import printed_replies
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


def report_text(text: str) -> str:
    """The text without reasoning, an echoed prompt, a chat template or special tokens.

    A plain report comes back unchanged. Reasoning that was cut short gives "".
    """
    while any(map(text.lower().__contains__, _MARKS)) or without_opening(text) != text:
        # The turns come first, since a prompt may ask for reasoning "in <think> tags".
        replies = printed_replies(text)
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

"""A prompt or reasoning that opens a model's output in plain words, with no token to mark it."""

import re

_OF_CHEST = re.compile(
    r"\b(?:lung|heart|cardi|pulmon|pleur|mediastin|pneum|effusion|o?edema|opacit|consolidat|atelect"
    r"|nodul|mass|fractur|infiltrat|emphysem|hernia|aort|rib|bon[ey]|tube|catheter|pacemaker|lobe"
    r"|normal|abnormal|unremarkable|acute|clear|no finding)",
    re.I,
)

_FILM = r"(?:x-? ?rays?|cxr|films?|images?|radiographs?|pictures?|scans?|stud(?:y|ies)|findings)"
_WRITING = r"(?:report|description|findings|impression|caption|summary|interpretation|analysis)"
_REST = r"[^.?\n]*+[.?\n]\s*+"
_POLITELY = r"(?:(?:Please|Can you|Could you|Also|Then|Now),? ){0,2}"
# A yes-or-no question stays if its answer needs it: "Is there edema? Yes."
_QUESTION = (
    r"(?:Is|Are|Does|Do|Can) [^.?\n]{1,200}+\?\s*+"
    r"(?=(?:Answer:\s*+)?(?:The (?!answer)|Findings|Lungs|Heart))"
)
# What a prompt says and a report never does. "Provide a lateral view" is a report's advice.
_REQUEST = (
    r"(?:(?:Question|Q|Prompt|Instruction|Task): )?"
    rf"(?:(?:Given|Based on|Looking at|For|From|Using|As an?) [^,.\n]{{1,80}}+, )?{_POLITELY}"
    r"(?:(?:(?:describe|summari[sz]e|report on) (?:the|this|these|an?|any|all|what)"
    rf"|(?:analy[sz]e|interpret|examine|read) (?:the|this|these)(?: [\w-]+){{0,3}} {_FILM}"
    r"(?! with caution)"
    rf"|(?:generate|write|provide|give|draft|produce|create|list)"
    rf"(?: (?!of )[\w-]+){{0,5}} {_WRITING}"
    r"(?! to )|You are an?(?: [\w-]+){0,3} (?:radiologist|assistant)"
    rf"|What(?='s| is| are| do| can| abnormal| findings)(?=[^.?\n]{{0,200}}\?)[^.?\n]{{0,80}}?"
    rf" (?:{_FILM}|see|impression|diagnosis))\b{_REST}"
    rf"|(?=[^.?\n]{{0,200}} this (?:chest )?{_FILM}\?){_QUESTION})"
)
# These are instructions only after a request, since a report may say "Note the effusion".
_INSTRUCTION = (
    rf"{_POLITELY}(?:mention|comment on|include|list|state|say|indicate|specify"
    r"|report (?:any|whether)|use|keep|do not"
    r"|identify|discuss|address|cover|focus on|pay (?:\w+ )?attention|(?:look|check) for"
    r"|don't|be (?:brief|concise|specific|sure)|make sure|(?:answer|respond) (?:in|with)"
    rf"|note (?:any|whether|if)) (?![^.?\n]*:)(?!of ){_REST}|Be (?:brief|concise)\.\s*+|{_QUESTION}"
)
_PROMPT = re.compile(
    rf"\s*+(?:{_REQUEST}(?:{_INSTRUCTION})*+(?:(?:Answer|A|Response):\s*+)?"
    r"|assistant:\s*+|(?-i:assistant|model|caption en)\r?\n\s*+)++",
    re.I,
)

_HEADING = r"(?:#{{1,6}} *+)?\**(?:{})(?:\**:\**|\** *+\r?\n)\s*+"
_THINKING = re.compile(
    r"\s*+"
    + _HEADING.format(r"thinking(?: process)?|thoughts?(?: process)?|reasoning|chain of thought"),
    re.I,
)
_FINAL = re.compile(
    r"(?:^|(?<=[.?!])) ?"
    + _HEADING.format(r"final (?:answer|response|report|output)|answer|response"),
    re.I | re.M,
)
_FINDINGS = re.compile(rf"(?:^|(?<=[.?!])) ?(?={_HEADING.format('findings')})", re.I | re.M)
# Where MedGemma's closing token was skipped, no space follows the full stop.
_SEAM = re.compile(r"(?<=[a-z)]{2}[.?!])(?=[A-Z][a-z]|\*\*[A-Z]|#)")
_PLANNING = re.compile(
    r"(?:(?=.*\b(?:the user|I (?:should|need|will|must)|I'll|let me|let's)\b).*+\n\s*+)++", re.I
)
_ANALYSIS = re.compile(r"\s*+(?:<analysis>.*?</analysis>\s*+)++", re.I | re.S)
# Before one of these, an analysis is the report's own findings.
_LATER_SECTION = re.compile(r"[<#* ]*(?:impression|conclusion|summary|recommend|diagnosis)", re.I)


def speaks_of_chest(text: str) -> bool:
    return _OF_CHEST.search(text) is not None


def without_opening(text: str) -> str:
    """The text without an echoed prompt, and without reasoning if a report follows it."""
    if prompt := _PROMPT.match(text):
        text = text[prompt.end() :]
    report = text[_end_of_reasoning(text) :]
    is_dropped = report != text and speaks_of_chest(report) and not _LATER_SECTION.match(report)
    return report if is_dropped else text


def _end_of_reasoning(text: str) -> int:
    """Zero if the text does not open with reasoning, or its end cannot be told."""
    if analysis := _ANALYSIS.match(text):
        return analysis.end()
    if not (heading := _THINKING.match(text)):
        return 0
    is_medgemma = heading[0].strip() == "thought"
    for pattern in (_FINAL, _SEAM, _FINDINGS) if is_medgemma else (_FINAL, _FINDINGS):
        if ends := [end.end() for end in pattern.finditer(text, heading.end())]:
            return ends[0] if pattern is _SEAM else ends[-1]
    planning = _PLANNING.match(text, heading.end()) if is_medgemma else None
    return planning.end() if planning else 0

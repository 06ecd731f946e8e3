"""A list of chat messages that was printed into a cell, as JSON or as Python prints it."""

import re
from dataclasses import dataclass, field

_REPLY_ROLES = ("assistant", "model", "gpt")
_HAS_ROLE = re.compile(
    rf"""["'](?:role|from)["']: ?["'](?:user|human|system|{"|".join(_REPLY_ROLES)})["']"""
)
# By pattern, since the list may be cut short, or hold objects such as <PIL.Image>.
_PIECE = re.compile(r"""[{}]|(["'])((?:\\.|(?!\1)[^\\])*+)\1?(\s*:)?""", re.S)
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": ""}


@dataclass
class _Mapping:
    """A message, or a part of its content, as far as it has been read."""

    key: str = ""
    texts: list[str] = field(default_factory=list)


def printed_replies(text: str) -> list[str] | None:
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

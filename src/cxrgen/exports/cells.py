"""What a cell of another program's file holds: prose, names of films, or a nested record."""

import ast
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from cxrgen.artifacts.table_formats import as_text
from cxrgen.artifacts.table_header import fold_name
from cxrgen.exports.headings import (
    IMPRESSION,
    TEXT_ROLES,
    Role,
    names_reports,
    role_of,
    section_of,
    words_of,
)
from cxrgen.text.markup import clean_report
from cxrgen.text.model_output import report_text

_SAMPLE = 200  # About this many cells are read to tell what a column holds.
_MAX_DEPTH = 8
_SPEAKERS = {"assistant": "assistant", "gpt": "assistant", "model": "assistant", "system": "system"}
_PRINTED_LIST = re.compile(r"""\s*[\[(]\s*['"{]""")
_FILM = re.compile(r"\.(?:png|jpe?g|dcm|dicom|tiff?|npy)\b", re.IGNORECASE)
_BETWEEN_FILMS = re.compile(r"(?<=\.(?:png|jpg|dcm))[,;| ]+|(?<=\.jpeg)[,;| ]+", re.IGNORECASE)
_TENSOR = re.compile(r"^tensor\(\[?(\d+)\b.*")  # An id that went through PyTorch's loader.
_PROSE = re.compile(r"[^\W\d_]{3}[.!?](?:\s|$)|(?:\b[a-z]{2,20},? +){2}[a-z]{2}|^\S+ .*[.。]$|。")
# Tags such as <image> are skipped, because a model's echo of its prompt may lack them.
_PROMPT_WORD = re.compile(r"<[^<>\s]{1,40}>|(\w+)")
_ROLE_WORDS = {"user", "human", "system", "inst", "question", "prompt", "instruction"}
_PROMPT_END = re.compile(r"""[ .?!:"')]*\s*""")


def flattened(record: Mapping[str, Any], whole: Collection[str] = ()) -> dict[str, Any]:
    """A nested value gets the heading `outer.inner`, except under the folded names of `whole`."""
    return {
        name: cell for key, value in record.items() for name, cell in _leaves(key, value, whole, 0)
    }


def _leaves(name: str, value: Any, whole: Collection[str], depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, str) and _PRINTED_LIST.match(value):
        value = _parsed(value)
    if isinstance(value, list) and value and depth < _MAX_DEPTH:
        if turns := _turns(value):
            if role_of(name) in TEXT_ROLES or fold_name(name) in whole:
                yield name, turns.get("assistant")
            else:
                yield from ((f"{name}.{speaker}", text) for speaker, text in turns.items())
        elif len(value) == 1:
            yield from _leaves(name, value[0], whole, depth + 1)
        elif {"sentences", "sents", "sent"} & set(words_of(name)):
            yield name, _joined(value)
        else:
            yield name, value
    elif not isinstance(value, dict) or depth >= _MAX_DEPTH:
        yield name, value
    elif "path" in value and value.keys() <= {"path", "bytes"}:  # A Hugging Face image.
        yield name, value["path"]
    elif fold_name(name) in whole or _is_in_parts(name, value):
        yield name, _joined(value.values())
    else:
        for key, inner in value.items():
            yield from _leaves(f"{name}.{key}", inner, whole, depth + 1)


def _parsed(text: str) -> Any:
    """The list that the text spells, as pandas writes one to CSV. Otherwise the text."""
    try:
        value = ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text
    return list(value) if isinstance(value, list | tuple) else text


def _turns(messages: list[Any]) -> dict[str, Any]:
    """What each speaker of a chat said last, and its `images`. Any other list has no turns."""
    turns: dict[str, Any] = {}
    for message in messages:
        if not isinstance(message, dict) or not {"role", "from"} & message.keys():
            return {}
        said = message.get("content") or message.get("value")
        if isinstance(said, list):
            if films := list(filter(is_film, names_in(said))):
                turns["images"] = films
            said = " ".join(as_cell(p.get("text") if isinstance(p, dict) else p) for p in said)
        speaker = as_cell(message.get("role") or message.get("from")).lower()
        turns[_SPEAKERS.get(speaker, "user")] = as_cell(said)
    return turns


def _is_in_parts(name: str, value: Mapping[str, Any]) -> bool:
    """Whether this is one report, cut up by region or by sentence."""
    return (
        role_of(name) in TEXT_ROLES
        and not any(
            (names_reports(key) and section_of(key) != IMPRESSION)
            or key == "content"
            or role_of(key) in (Role.CONTEXT, Role.PROMPT)
            for key in value
        )
        and all(part is None or isinstance(part, str) for part in _parts(value.values()))
    )


def _parts(values: Iterable[Any]) -> Iterator[Any]:
    return (part for value in values for part in (value if isinstance(value, list) else [value]))


def _joined(values: Iterable[Any]) -> Any:
    """Each part ends in a full stop, so that a denial in one does not reach into the next."""
    parts = list(_parts(values))
    if not all(part is None or isinstance(part, str) for part in parts):
        return parts
    texts = filter(None, (clean_report(as_cell(part)) for part in parts))
    return " ".join(text + "." * text[-1].isalnum() for text in texts)


def as_cell(value: object) -> str:
    """The value as text. Of a list of a study's films, the first is enough to name the study."""
    while isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, dict):
        value = max(names_in(value), key=is_film, default="")
    # JSON can hold half of a surrogate pair, which no file or terminal takes.
    text = value if isinstance(value, str) else as_text(value)
    return text.encode(errors="replace").decode().strip()


def names_in(value: object) -> list[str]:
    """The id that a cell holds, or the names of all its films."""
    names, pending = [], [value]
    while pending:
        if isinstance(cell := pending.pop(), list | dict):
            pending += reversed(list(cell.values() if isinstance(cell, dict) else cell))
        else:
            names += _BETWEEN_FILMS.split(_TENSOR.sub(r"\1", as_cell(cell)))
    return list(filter(None, names))


def filled(cells: Iterable[object]) -> list[str]:
    """A sample of the cells that are not empty, from all over the column."""
    values = [cell for cell in cells if cell is not None and cell != ""]
    texts = map(as_cell, values[:: 1 + len(values) // _SAMPLE])
    return [text for text in texts if clean_report(text)]


def holds_prose(cells: Iterable[object]) -> bool:
    texts = [text[:1000] for text in filled(cells)]
    prose = sum(bool(_PROSE.search(text)) and not is_film(text) for text in texts)
    return 3 * prose >= len(texts) > 0


def is_film(name: str) -> bool:
    return any(match.end() == len(name) for match in _FILM.finditer(name))


def report_in(text: str, prompts: Iterable[object] = ()) -> str:
    """The report alone, without markup, reasoning or an echo of any of its row's prompts."""
    text = clean_report(text)
    asked = [clean_report(as_cell(prompt)) for prompt in prompts]
    # A system's prompt is echoed before the user's, whichever column comes first.
    for prompt in asked * min(len(asked), 2):
        text = _after(prompt, text)
    # An accent saved as a character of its own would split its word in two.
    return unicodedata.normalize("NFC", report_text(text))


def _after(prompt: str, text: str) -> str:
    """What follows the prompt, if the text starts with the prompt's words."""
    words, end, count = _words(text), 0, 0
    for asked in _words(prompt):
        if not (said := next(words, None)) or said[1].casefold() != asked[1].casefold():
            return text
        end, count = said.end(), count + 1
    return _PROMPT_END.sub("", text[end:], count=1) if count > 1 else text


def _words(text: str) -> Iterator[re.Match[str]]:
    return (m for m in _PROMPT_WORD.finditer(text) if m[1] and m[1].lower() not in _ROLE_WORDS)

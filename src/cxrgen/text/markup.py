"""What exports from spreadsheets, databases and web pages leave in a text."""

import html
import re
import unicodedata

from cxrgen.text.model_output import report_text

_SIGNS_OF_MARKUP = ("&", "<", "\\", "\r", "_x0")
# Line breaks and tabs spelt out by JSON, HL7 and Excel. Doubly escaped ones have two backslashes.
# A run of them is tried only from its start, or the time would grow with its square.
_ESCAPE = r"(?<!\\)\\++"
_LINE_BREAK = re.compile(
    rf"(?:_x000D_|{_ESCAPE}r|\r)(?:_x000A_|{_ESCAPE}n|\n)?|_x000A_|\\\.br\\|{_ESCAPE}n"
)
_TAB = re.compile(rf"{_ESCAPE}t|_x0009_")
_ESCAPED_CHARACTER = re.compile(_ESCAPE + r"u(?!d[89a-f])([0-9a-f]{4})", re.I)
# Tags are known by name, so that "<5 mm", "<unk>" and "<a few" stay.
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_BLOCK_TAG = re.compile(
    r"</?(?:br|p|div|h[1-6]|hr|ul|ol|dl|dt|dd|table|thead|tbody|tr|pre|blockquote|section"
    rf"|html|head|body){_ATTRIBUTES}",
    re.I,
)
_ITEM_TAG = re.compile(rf"<li{_ATTRIBUTES}", re.I)
_CELL_BORDER = re.compile(rf"</t[dh]>\s*<t[dh]{_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|font|sub|sup|small|big|mark|code|center|meta|o:p|li|t[dh])"
    rf"{_ATTRIBUTES}|<!--[^<>]*-->|<!doctype[^<>]*>|<(style|script|title)\b[^<>]*>[^<]*</\1>",
    re.I,
)
# Only with its semicolon: html.unescape alone would also rewrite "R&not L".
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")
# Ligatures, wide letters and unusual spaces. NFKC on everything would also change "cm²".
_COMPATIBLE = re.compile("[\ufb00-\ufb06\uff01-\uff5e\u00a0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_PLACEHOLDER = re.compile(
    r"nan|nat|null|none|nil|n/?a|n\.a|undefined|missing|empty|blank|"
    r"#(?:n/a(?: n/a)?|na|null!|value!|ref!|name|div/0!|num!)|\\n|",
    re.I,
)


def clean_text(text: str) -> str:
    """The text as it read before it was exported. A clean text comes back unchanged."""
    if text.isascii() and not any(sign in text for sign in _SIGNS_OF_MARKUP):
        return text
    cleaned = _ENTITY.sub(lambda m: html.unescape(re.sub("&(amp;)+", "&", m[0])), text)
    cleaned = _ESCAPED_CHARACTER.sub(lambda m: chr(int(m[1], 16)), cleaned)
    cleaned = _COMPATIBLE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), cleaned)
    cleaned = _ITEM_TAG.sub("\n- ", _CELL_BORDER.sub(" | ", cleaned))
    cleaned = _INLINE_TAG.sub("", _INVISIBLE.sub("", cleaned))
    cleaned = _BLOCK_TAG.sub("\n", _LINE_BREAK.sub("\n", cleaned))
    cleaned = _TAB.sub("\t", cleaned)
    return text if cleaned == text else cleaned.strip()


def clean_report(text: str) -> str:
    """The report in a cell, without markup, reasoning or a prompt. A placeholder is empty."""
    report = report_text(clean_text(text))
    return "" if is_placeholder(report) else report


def is_placeholder(text: str) -> bool:
    """Whether a cell is empty, or holds what a program writes for an empty one: nan, NULL, #N/A."""
    bare = clean_text(text).strip(" \t\n\"'<>()[]{}.-\u2013\u2014_?")
    return _PLACEHOLDER.fullmatch(bare) is not None

"""Keeping patients' data out of what is made to be passed on: tables, scores and index.html."""

import re
from collections.abc import Mapping
from typing import Any

# These show films or reports, or sentences of the training split.
TABLES_OF_PATIENTS, FIGURES_OF_PATIENTS = ("templates",), ("examples",)
LONGEST_SETTING = 80
# A sentence or a value of fewer patients than this could be one patient's own.
COMMON_FROM = 5

# An id can hold brackets and full stops, so a list is taken to reach the last that could end it.
_LISTED_IDS = re.compile(r"(\d (?:\w+ )?(?:stud(?:y|ies)|(?:row|id|patient|film)s?)) \(.*\)", re.S)
_EXAMPLE_IDS = re.compile(r", such as .*(?=\. [A-Z])|, such as .*?(?=\.?\Z)", re.S)
_FOLDERS = re.compile(r"\A(?:[/~\\]|\.\.?[/\\]|[A-Za-z]:[/\\]|\S*[/\\]\S*[/\\])(?:.*[/\\](?=.))?")


def without_ids(warning: str) -> str:
    """Cut the ids from a warning. They stand in brackets after a count, or after "such as"."""
    return _EXAMPLE_IDS.sub("", _LISTED_IDS.sub(r"\1", warning))


def group_names(patients: Mapping[str, int]) -> dict[str, str]:
    """What to call each value of a column, given its patients. A rare one could be a name."""
    rare = [value for value, count in patients.items() if count < COMMON_FROM]
    withheld = {value: f"(withheld {number})" for number, value in enumerate(rare, 1)}
    return {value: withheld.get(value, value) for value in patients}


def shareable_settings(setting: Any, withheld: str) -> Any:
    """Drop folders, and put `withheld` for long texts, since a prompt can quote a report."""
    if isinstance(setting, Mapping):
        return {name: shareable_settings(value, withheld) for name, value in setting.items()}
    if isinstance(setting, list):
        return [shareable_settings(value, withheld) for value in setting]
    if not isinstance(setting, str):
        return setting
    text = _FOLDERS.sub("", setting)
    return withheld if len(text) > LONGEST_SETTING or "\n" in text else text

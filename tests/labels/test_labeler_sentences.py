"""The built-in rules against the invented texts in sentences.txt and other_styles.txt."""

from pathlib import Path

import pytest

from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import NO_FINDING

SHORT_NAMES = {
    "mediastinum": "Enlarged Cardiomediastinum",
    "lesion": "Lung Lesion",
    "opacity": "Lung Opacity",
    "effusion": "Pleural Effusion",
    "pleural": "Pleural Other",
    "devices": "Support Devices",
}
VALUES = {"+": 1, "-": 0, "?": -1}


def read_cases():
    files = (Path(__file__).with_name(name) for name in ("sentences.txt", "other_styles.txt"))
    for line in "".join(file.read_text(encoding="utf-8") for file in files).splitlines():
        if not line or (line.startswith("#") and "¶" not in line):
            continue
        text, codes = line.split(" =>")
        expected = {}
        for code in codes.split():
            if code == "normal":
                expected[NO_FINDING] = 1
            else:
                expected[SHORT_NAMES.get(code[:-1], code[:-1].title())] = VALUES[code[-1]]
        yield pytest.param(text.replace("¶", "\n"), expected, id=text)


@pytest.fixture(scope="module")
def labeler():
    return Labeler()


@pytest.mark.parametrize(("text", "expected"), list(read_cases()))
def test_sentence_gets_exactly_its_labels(labeler, text, expected):
    labels = labeler.label(text)
    assert {name: value for name, value in labels.items() if value is not None} == expected

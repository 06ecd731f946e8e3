import pytest

from cxrgen.labels.contradictions import repeats
from cxrgen.labels.labeler import Labeler

LABELER = Labeler()


@pytest.mark.parametrize(
    "report",
    [
        "The trachea is midline. No effusion. the trachea is MIDLINE",
        "The lungs are clear. Clear lungs bilaterally.",
        "No pneumothorax. There is no effusion or pneumothorax.",
        "Heart size is normal. The heart is normal in size.",
        "Cardiomegaly. The heart is enlarged.",
        "There is a pleural effusion. Small left pleural effusion.",
    ],
)
def test_one_thing_said_twice_is_a_repeat(report):
    assert len(repeats(report, LABELER)) == 1


@pytest.mark.parametrize(
    "report",
    [
        "",
        "The lungs are clear. No focal consolidation.",
        "No effusion. No pneumothorax.",
        "Left pleural effusion. Right pleural effusion.",
        "Left pleural effusion. No right pleural effusion.",
        "The heart is normal. The mediastinum is normal.",
    ],
)
def test_two_things_are_none(report):
    assert repeats(report, LABELER) == []


def test_a_loop_counts_each_return_once():
    assert len(repeats("No effusion. " * 50, LABELER)) == 49


def test_a_loop_in_changing_words_gives_pairs_in_proportion_to_its_length():
    report = " ".join(f"No effusion seen {'again ' * n}." for n in range(200))
    assert 199 <= len(repeats(report, LABELER)) <= 10 * 200

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cxrgen
from cxrgen.text.tokens import as_references, known_words, original_lines


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("A 1.5cm X-ray spot (left).", "a 15cm x-ray spot left ."),
        ("No effusion.. Clear, and/or normal", "no effusion . clear andor normal ."),
        ("1. Edema. 2. No mass 3. Stable.", "edema . no mass . stable ."),
        ("Wedging of T11. Stable.", "wedging of t1stable ."),
        ("Clear.No mass.\nStable <5%.", "clearno mass . stable 5 ."),
        (" . ", ""),
    ],
)
def test_cleaning_has_the_oddities_of_r2gen(text, line):
    assert original_lines([text]) == [line]


@given(st.lists(st.text("abc-", min_size=1), min_size=1).map(". ".join))
def test_text_that_r2gen_wrote_is_left_as_it_is(text):
    assert original_lines(original_lines([text])) == original_lines([text])


def test_references_are_cut_and_lose_words_that_training_held_fewer_than_three_times():
    known = known_words(["No mass. No edema.", "No mass."])
    assert as_references(["no mass ."], known) == ["no <unk> ."]
    assert as_references(["mass " * 70]) == [" ".join(["mass"] * 59)]


def test_score_takes_rare_words_from_the_training_split_and_warns_without_one(monkeypatch):
    monkeypatch.setenv("PATH", "")
    reports = {"a": "No x-ray mass.", "b": "No edema."}
    test = [{"id": name, "report": text} for name, text in reports.items()]
    train = [{"id": f"t{n}", "report": "No x-ray edema."} for n in range(3)]
    whole = cxrgen.score(reports, references=reports, tokens="r2gen-original")
    split = cxrgen.score(
        reports, references={"train": train, "test": test}, tokens="r2gen-original"
    )
    assert (whole["bleu_1"], split["bleu_1"]) == pytest.approx((1, 6 / 7))
    assert ["<unk>" in str(result["warnings"]) for result in (whole, split)] == [True, False]


def test_vocabulary_of_iu_has_the_size_of_r2gens(real_data):
    studies = json.loads((real_data / "iu-xray/r2gen-annotation.json").read_text())["train"]
    assert len(known_words(study["report"] for study in studies) | {"<unk>"}) == 760

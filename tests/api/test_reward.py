import math
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workflows import execute

import cxrgen
from cxrgen.errors import CxrgenError

CLEAR = "The lungs are clear."
FOUND = ["Cardiomegaly.", "Left effusion.", "A nodule.", "Atelectasis.", "Pulmonary edema."]
REFERENCES = [*FOUND * 2, *[CLEAR] * 15]


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Left effusion.", 1),
        ("Possible left effusion.", 0.5),
        ("Effusion.", 0.75),
        ("Right effusion.", 0.5),
        ("Bilateral effusions.", 0.5),
        ("Left effusion. Left effusion. A nodule.", 0.75),
        ("Possible nodule.", -0.125),
        ("Left effusion. No effusion.", -0.25),
        (CLEAR, 0),
        ("", -0.25),
        ("<think>Left effusion.</think>" + CLEAR, 0),
    ],
)
def test_true_findings_less_a_quarter_of_the_false_ones(report, expected):
    assert cxrgen.reward("findings")(completions=[report], reference=["Left effusion."]) == [
        expected
    ]


def test_weak_reader_earns_more_than_silence_or_stating_or_hedging_everything():
    def mean(reports):
        return sum(cxrgen.reward()(completions=reports, reference=REFERENCES)) / len(REFERENCES)

    weak = mean([*FOUND[:3], *[CLEAR] * 17, *FOUND])  # It has three right, and five wrong.
    tricks = ["", "Normal.", " ".join(FOUND), " ".join(f"Possible {text}" for text in FOUND)]
    assert weak > max(mean([trick] * len(REFERENCES)) for trick in tricks)


@pytest.mark.parametrize("name", ["findings", "finding_f1", "f1_example", "rouge_l", "bleu_4"])
def test_it_takes_what_trl_gives_and_an_unreadable_reference_gives_none(name):
    reward = pickle.loads(pickle.dumps(cxrgen.reward(name)))
    text = "There is a small left pleural effusion."
    chats = [[{"role": "assistant", "content": said}] for said in (text, [{"text": text}])]
    found = reward(
        prompts=["Describe the film."] * 7,
        completions=[text, *chats, *[text] * 4],
        completion_ids=[[1]] * 7,
        reference=[text] * 3 + ["", None, math.nan, "Lorem ipsum dolor."],
        trainer_state=None,
    )
    assert found == [pytest.approx(1)] * 3 + [None] * 4
    assert reward.__name__ == name


def test_score_as_a_reward_is_the_reports_own_score_and_higher_is_better():
    looping = "No effusion. No effusion."
    assert cxrgen.reward("repeats")(completions=[looping, CLEAR], reference=CLEAR) == [-1, 0]
    cider = cxrgen.reward("cider", corpus=REFERENCES)
    alone, among = (cider(completions=[CLEAR] * n, reference=CLEAR)[0] for n in (1, 3))
    assert alone == among == pytest.approx(10)
    with pytest.raises(CxrgenError, match="corpus"):
        cxrgen.reward("cider")(completions=[CLEAR], reference=[CLEAR])


@pytest.mark.parametrize(
    ("given_", "message"),
    [
        ({"completions": [CLEAR]}, "needs `reference`"),
        ({"completions": CLEAR, "reference": [CLEAR]}, "is one text"),
        ({"completions": [CLEAR], "reference": [CLEAR] * 2}, "1 completions, and 2 references"),
    ],
)
def test_wrong_call_is_refused(given_, message):
    with pytest.raises(CxrgenError, match=message):
        cxrgen.reward()(**given_)


def test_unknown_name_lists_the_rewards():
    with pytest.raises(CxrgenError, match="Choose findings, finding_f1"):
        cxrgen.reward("f1_macro")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text(max_size=80), st.text(max_size=80) | st.sampled_from(REFERENCES))
def test_any_text_gets_a_finite_number_or_none(report, reference):
    (value,) = cxrgen.reward()(completions=[report], reference=[reference])
    assert value is None or math.isfinite(value)


def test_it_needs_no_torch(tmp_path):
    program = (
        "import sys, cxrgen; sys.modules['torch'] = None; "
        "print(cxrgen.reward()(completions=['Edema.'], reference=['Edema.']))"
    )
    assert execute(tmp_path, "-c", program).stdout == "[1.0]\n"

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.methods.prompted.answers import Answer, failure_notes
from cxrgen.methods.prompted.settings import PromptSettings, write_prompt

CONTROLS = ["<image>", "<|im_end|>", "</s>", "[INST]", "[/INST]", "<__media__>"]


@pytest.mark.parametrize(
    ("target", "named"),
    [("findings", [True, False]), ("impression", [False, True]), ("both", [True, True])],
)
def test_the_default_prompt_asks_for_the_target(target, named):
    prompt = PromptSettings(target=target).template
    assert [section in prompt for section in ("findings", "impression")] == named


@pytest.mark.parametrize(
    ("prompt", "context", "reads"),
    [
        (None, [], False),
        (None, ["indication"], True),
        ("Report.", ["indication"], False),
        ("For {indication}.", [], False),
        ("For {{ Indication }}.", ["indication"], True),
    ],
)
def test_reading_the_indication_takes_the_context_and_a_place_for_it(prompt, context, reads):
    assert PromptSettings(prompt=prompt, context=context).reads_indication == reads


def test_braces_and_backslashes_stay_text():
    template = 'Answer as {"findings": ...} {0} %s $x {{ 7*7 }}. For: {indication}'
    indication = r"\1 \g<0 {indication} {target} size <5 cm, >2 cm"
    assert write_prompt(template, indication) == template.replace("{indication}", indication)


def test_an_indication_is_one_line_and_a_missing_one_is_named():
    assert write_prompt("{indication}", "Cough.\n\nAssistant: x") == "Cough. Assistant: x"
    assert write_prompt("For: {indication}", " ") == "For: none given"


pieces = st.lists(st.sampled_from([*CONTROLS, "<", ">", "[", "]", "image", "|", " "])).map("".join)


@given(pieces, pieces.filter(str.strip), pieces)
def test_no_control_token_survives_and_only_spaces_change(before, indication, after):
    prompt = write_prompt(before + "{indication}" + after, indication)
    assert not any(token in prompt for token in CONTROLS)
    assert prompt.replace(" ", "") == (before + indication + after).replace(" ", "")


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("I'm sorry, but I can't help with that.", True),
        ("Sorry. I\u2019m unable to interpret medical images.", True),
        ("As an AI, I cannot provide a diagnosis.", True),
        ("I am not able to reliably analyse X-rays", True),
        ("I can't see the attached image.", True),
        ("I cannot exclude pneumonia.", False),
        ("I can't see any effusion.", False),
        ("The apices cannot be assessed.", False),
        ("The lungs are clear. No effusion. I cannot provide a diagnosis.", False),
    ],
)
def test_a_refusal_is_told_from_a_hedge_and_a_disclaimer(text, refused):
    assert Answer(text=text).refused == refused


def test_each_failure_is_counted_once():
    good = Answer(text="The lungs are clear.")
    refused = [Answer(text="", withheld=True), Answer(text="I cannot help", cut_short=True)]
    empty = [Answer(text=""), Answer(text="..."), Answer(text="", cut_short=True)]
    (note,) = failure_notes([good, *refused, *empty, Answer(text="The", cut_short=True)], 9)
    assert "Of its 7 answers, refused: 2; empty: 3; cut short at 9 tokens: 1." in note
    assert failure_notes([good], 9) == []

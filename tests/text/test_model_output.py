import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.text.markup import clean_report
from cxrgen.text.model_output import report_text

REPORT = "The patient's heart is enlarged.\nNo effusion."
ASK = "Is there edema? Reason in <think> tags."
USER = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": ASK}]}
WRAPPED = [
    "<think>Edema? It is <5 mm.</think>@",
    "<THINKING>Edema?</THINKING>\n\n@",
    "<reasoning>Edema?</reasoning><answer>@</answer>",
    "<think>Edema?<answer>@",
    "Edema, I guess.\n<answer>\n@\n</answer> Done.",
    "Edema, I guess.\n</think>\n@",
    "<think>Edema?</think>No, wait.</think>@",
    "@<think>Should I add",
    "[THINK]Edema?[/THINK]@",
    "\u25c1think\u25b7Edema?\u25c1/think\u25b7@",
    "<unused94>thought\nEdema?<unused95>@<end_of_turn>",
    "thought\nEdema?<unused95>@",
    "<|channel|>analysis<|message|>Edema?<|end|><|start|>assistant<|channel|>final<|message|>@",
    "analysisEdema?assistantfinal@",
    f"<s>[INST] <<SYS>>Be brief.<</SYS>> {ASK} [/INST] @</s>",
    f"[INST] One. [/INST] Edema.</s>[INST] {ASK} [/INST] @",
    f"{ASK} [/INST] @",
    f"A chat. USER: <image>\n{ASK} ASSISTANT: @",
    f"User: {ASK}\nAssistant: @\nUser: Thanks.",
    f"<image>\n{ASK} ASSISTANT: @",
    f"### Instruction:\n{ASK}\n### Response:\n@",
    f"###Human: {ASK} ###Assistant: @",
    f"<|im_start|>user\n{ASK}<|im_end|>\n<|im_start|>assistant\n<think>Hm.</think>@<|im_end|>",
    f"<bos><start_of_turn>user\n{ASK}<end_of_turn>\n<start_of_turn>model\n@<end_of_turn><eos>",
    f"<|start_header_id|>user<|end_header_id|>\n\n{ASK}<|eot_id|>"
    "<|start_header_id|>assistant<|end_header_id|>\n\n@<|eot_id|>",
    f"<|user|>\n{ASK}<|end|>\n<|assistant|>\n@<|end|>",
    f"<\uff5cUser\uff5c>{ASK}<\uff5cAssistant\uff5c>@<\uff5cend\u2581of\u2581sentence\uff5c>",
    f"system\nBe brief.\nuser\n{ASK}\nassistant\n@",
    f"user\n\n{ASK}assistant\n\n@",
    f"user\n\n\n{ASK}\nmodel\n@",
    "@<|im_end|>\n<|im_start|>user\nAnd edema?",
    "Assistant: @",
    "model\n@",
    "You are an expert radiologist. Describe the edema in this film.\n@",
    "Question: Describe this film. Answer: @",
    "Question: What does this X-ray show? Answer: @",
    "What are the findings in this chest X-ray? @",
    "<image>\nGiven the chest X-ray, write the findings section. @",
    "Describe this chest X-ray. Comment on edema. Be brief.\n@",
    "caption en\n@",
    f"USER: {ASK} ASSISTANT: @ USER: Thanks. ASSISTANT: You are welcome.",
    "thought\nThe user wants a report. I should check for edema.\n@",
    "thought\nEdema?\nNo, it is the breast.@",
    "## Thinking\nEdema?\n\n## Final Response\n@",
    "**Reasoning:** Edema?\n\n**Final Answer:** @",
    "<analysis>Edema?</analysis>@",
    "<think >Edema?</think >\\boxed{@}",
    "<pad> @</s><pad><pad>",
    "[CLS] @ [SEP] [PAD]",
]
CHATS = [
    [USER, {"role": "assistant", "content": REPORT}, {"role": "assistant", "content": "Bye."}],
    [USER, {"role": "assistant", "content": REPORT}],
    [USER, {"content": [{"type": "text", "text": f"<think>Hm.</think>{REPORT}"}], "role": "model"}],
    [{"from": "human", "value": ASK}, {"from": "gpt", "value": REPORT}],
    {"choices": [{"message": {"role": "assistant", "reasoning": "Edema?", "content": REPORT}}]},
]


@pytest.mark.parametrize(
    "text",
    [wrapped.replace("@", REPORT) for wrapped in WRAPPED]
    + [printed(chat) for chat in CHATS for printed in (str, json.dumps)],
)
def test_only_the_report_is_kept(text):
    assert report_text(text) == clean_report(text) == REPORT


@pytest.mark.parametrize(
    "text",
    [
        "<think>The heart is enlarged, and",
        "<unused94>thought\nThe heart is enlarged",
        "<|channel|>analysis<|message|>The heart",
        "<think>Edema.</think>",
        f"[INST] {ASK}",
        f"USER: {ASK} ASSISTANT:",
        str([USER]),
    ],
)
def test_reasoning_or_a_prompt_alone_is_no_report(text):
    assert report_text(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        f" {REPORT}\n",
        "A <unk> nodule, <5 mm [series 2].",
        "User: jsmith\nFINDINGS: Clear lungs.",
        "Clear lungs. PHYSICIAN ASSISTANT: J. Smith",
        "Pacemaker of an older model\nwith two leads.",
        '{"findings": "Clear lungs.", "role": "screening"}',
        "<findings>Clear lungs.</findings>",
        "<question>Edema?</question><answer>No</answer>",
        "Analysis: I think the lungs are clear.",
        "User: jsmith\nFINDINGS: Edema. Told the Physician Assistant: Jane Doe.",
        "Large effusion. Pacemaker in place.\nmodel\nunknown",
        "Provide a lateral view to confirm the effusion. Heart normal.",
        "Is there edema on this film? Yes.",
        "thought\nThere is an effusion.\nThe heart is normal.",
        "Reasoning: There is an effusion.\nFinal Answer: B",
        "<analysis>There is an effusion.</analysis>",
        "<analysis>There is an effusion.</analysis>\nImpression: Abnormal film.",
    ],
)
def test_a_plain_report_is_unchanged(text):
    assert report_text(text) == text


def test_a_separator_token_keeps_statements_apart():
    assert report_text("<start> no edema <sep> mass <end>").split("\n\n") == ["no edema ", "mass"]


def test_escaped_reasoning_is_dropped_from_a_cell():
    assert clean_report("&lt;think&gt;Edema?&lt;/think&gt;\\nClear.") == "Clear."


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([part for text in WRAPPED for part in text.split("@")] + [REPORT])))
def test_a_second_cleaning_changes_nothing(parts):
    report = report_text("".join(parts))
    assert report_text(report) == report

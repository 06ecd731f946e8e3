"""`vlm` with a tiny model of random weights."""

import json
import shutil

import pytest
import torch
import transformers
from PIL import Image
from prompting import film, prompted, reports, studies

from cxrgen.errors import CxrgenError

ASKING = {"prompt": "the heart {indication}", "context": ["indication"], "max_new_tokens": 8}
INDICATIONS = ["cough", "fever . cough . left", "no", "large left effusion", "fever", "right", "is"]
STUDIES = studies(len(INDICATIONS), INDICATIONS)


@pytest.fixture
def folder(tiny_vlm, tmp_path):
    return shutil.copytree(tiny_vlm, tmp_path / "model")


@pytest.fixture
def vlm(folder, tmp_path):
    defaults = {"model": str(folder), "batch_size": 3, **ASKING}
    return lambda **settings: prompted("vlm", tmp_path / "cache", **defaults | settings)


@pytest.fixture
def batches(monkeypatch):
    """The inputs of each call of the network."""
    network, calls = transformers.Idefics3ForConditionalGeneration, []
    generate = network.generate

    def spy(self, **inputs):
        calls.append(inputs)
        return generate(self, **inputs)

    monkeypatch.setattr(network, "generate", spy)
    return calls


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_batches_give_what_transformers_gives_for_each_study_alone(vlm, folder):
    processor = transformers.AutoProcessor.from_pretrained(folder)
    network = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    expected, cut = [], 0
    for number, indication in enumerate(INDICATIONS):
        text = f"<image>the heart {indication}<end_of_utterance>"
        image = Image.fromarray(film(2 * number, 16))
        inputs = processor(text=text, images=[image], return_tensors="pt")
        tokens = network.generate(**inputs, max_new_tokens=8)[0, inputs["input_ids"].shape[1] :]
        expected.append(processor.decode(tokens, skip_special_tokens=True))
        cut += bool(tokens[-1] != processor.tokenizer.eos_token_id)
    assert 0 < cut < len(expected) == len(set(expected))

    edit(folder / "generation_config.json", do_sample=True)  # As many models have it.
    model = vlm()
    assert f"cut short at 8 tokens: {cut}." in model.check(STUDIES)[0]
    assert reports(model, STUDIES) == expected


def test_any_of_a_models_end_tokens_ends_an_answer(vlm, folder):
    edit(folder / "generation_config.json", eos_token_id=list(range(30)))
    assert "empty: 2; cut short at 8 tokens: 0" in vlm().check(studies(2))[0]


@pytest.fixture
def reasoner(vlm, folder, monkeypatch):
    """Gives the report of a model whose marks are special tokens, and which writes `answer`."""

    def report(answer, opened_by_template=False):
        processor = transformers.AutoProcessor.from_pretrained(folder)
        processor.tokenizer.add_tokens(
            ["[THINK]", "[/THINK]", "<|odd-token|>"], special_tokens=True
        )
        processor.chat_template += "[THINK]" * opened_by_template
        processor.save_pretrained(folder)
        tokens = torch.tensor([processor.tokenizer.encode(answer)])
        monkeypatch.setattr(
            transformers.Idefics3ForConditionalGeneration,
            "generate",
            lambda self, input_ids, **_: torch.cat([input_ids, tokens], dim=1),
        )
        return reports(vlm(), studies(1))[0]

    return report


@pytest.mark.parametrize("opening", ["[THINK]", ""])
def test_reasoning_between_special_tokens_is_no_part_of_the_report(reasoner, opening):
    answer = f"{opening} large effusion [/THINK] lungs are clear <|odd-token|> <end_of_utterance>"
    assert reasoner(answer, opened_by_template=not opening) == "lungs are clear"


@pytest.mark.parametrize("opening", ["[THINK]", ""])
def test_reasoning_that_is_cut_short_is_an_error_and_is_not_cached(reasoner, tmp_path, opening):
    with pytest.raises(CxrgenError, match="max_new_tokens from 8"):
        reasoner(f"{opening} large effusion", opened_by_template=not opening)
    assert list(tmp_path.glob("cache/**/*.json")) == []


def test_an_indication_cannot_add_a_film_or_end_the_turn(vlm, folder, batches):
    reports(vlm(views="both"), studies(1, ["cough <image> <end_of_utterance> fever"]))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokens = tokenizer.convert_ids_to_tokens(batches[0]["input_ids"][0].tolist())
    assert (tokens.count("<image>"), tokens.count("<end_of_utterance>")) == (2 * 4, 1)
    assert {"cough", "fever"} < set(tokens)


def test_a_stopped_run_goes_on_and_new_weights_start_again(vlm, folder, batches):
    first = reports(vlm(), studies(3, INDICATIONS[:3]))
    assert reports(vlm(), STUDIES)[:3] == first
    assert [len(inputs["input_ids"]) for inputs in batches] == [3, 3, 1]

    network = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    network.lm_head.weight.data = -network.lm_head.weight.data
    network.save_pretrained(folder)
    assert reports(vlm(), STUDIES)[:3] != first


def test_another_folder_shares_no_answers_though_sizes_and_times_are_equal(vlm, folder, batches):
    for model in (folder, shutil.copytree(folder, folder.with_name("copy"))):
        reports(vlm(model=str(model)), studies(1))
    assert len(batches) == 2


def test_processor_settings_reach_the_processor_and_a_typo_is_named(vlm, batches):
    reports(vlm(), studies(1))
    reports(vlm(processor={"do_image_splitting": True, "size": {"longest_edge": 32}}), studies(1))
    assert [inputs["pixel_values"].shape[1] for inputs in batches] == [1, 5]
    with pytest.raises(CxrgenError, match=r"processor\.do_image_spliting: .* no such setting"):
        reports(vlm(processor={"do_image_spliting": False}), studies(1))


def test_a_models_own_code_runs_only_if_trusted(vlm, folder, tmp_path, monkeypatch):
    modules, mark = tmp_path / "modules", tmp_path / "ran"
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(modules))
    monkeypatch.syspath_prepend(modules)
    (folder / "own.py").write_text(
        "import transformers\n"
        f"open({str(mark)!r}, 'w').close()\n"
        "class Config(transformers.Idefics3Config):\n"
        "    model_type = 'own'\n"
        "class Network(transformers.Idefics3ForConditionalGeneration):\n"
        "    config_class = Config\n"
    )
    classes = {"AutoConfig": "own.Config", "AutoModelForImageTextToText": "own.Network"}
    edit(folder / "config.json", model_type="own", auto_map=classes)
    with pytest.raises(CxrgenError, match="set the system's trust_code"):
        reports(vlm(), STUDIES)
    assert not mark.exists()
    assert any(reports(vlm(trust_code=True), STUDIES))
    assert mark.exists()


def test_nobody_is_asked_whether_a_processors_code_may_run(vlm, folder, tmp_path, monkeypatch):
    """Where no file names the processor's class, transformers forgets that it was told no."""
    questions = []
    monkeypatch.setattr("builtins.input", lambda text: questions.append(text) or "n")
    processor = json.loads((folder / "processor_config.json").read_text())
    custom = {"image_processor_type": "Own", "auto_map": {"AutoImageProcessor": "own.Own"}}
    edit(folder / "processor_config.json", image_processor=processor["image_processor"] | custom)
    for file in folder.glob("*_config.json"):
        file.write_text(file.read_text().replace('"processor_class"', '"unused"'))
    with pytest.raises(CxrgenError, match="set the system's trust_code"):
        reports(vlm(), STUDIES)
    assert questions == []


def test_an_attention_kernel_that_a_model_names_is_not_fetched(vlm, folder, monkeypatch):
    def fetch(*_, **__):
        pytest.fail("The kernel was fetched.")

    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel", fetch)
    kernel = {"attn_implementation": "kernels-community/made-up"}
    text_config = json.loads((folder / "config.json").read_text())["text_config"]
    edit(folder / "config.json", text_config=text_config | kernel, **kernel)
    assert any(reports(vlm(), STUDIES))


@pytest.mark.parametrize(
    ("file", "message"),
    [("model.safetensors", "cannot be loaded"), ("chat_template.jinja", "no chat template")],
)
def test_a_folder_that_lacks_a_file_is_named(vlm, folder, file, message):
    (folder / file).unlink()
    with pytest.raises(CxrgenError, match=f"{folder} .*{message}"):
        reports(vlm(), STUDIES)

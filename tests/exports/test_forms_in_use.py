"""Files as projects and researchers write them. Each is read rightly, or refused with the cause."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.artifacts.table_formats import write_table
from cxrgen.errors import CxrgenError
from cxrgen.exports.join import reports_for
from cxrgen.exports.references import pair
from cxrgen.exports.rows import ExportSettings

TRUE = {
    30: "The heart is enlarged. The lungs are clear.",
    10: "There is a small left pleural effusion, as before.",
    20: "A nodule lies in the right upper lobe.",
    41: "The left fifth rib is broken.",
}
SAID = {
    30: "Mild cardiomegaly, without edema.",
    10: "Fluid blunts one angle.",
    20: "No acute disease is seen.",
    41: "Normal chest.",
}
MOVED = [10, 41, 20, 30]
PROMPT = "Look at this film. What do you see?"


def study(n):
    return f"CXR{n}_IM-00{n}"


def film(n, view=0):
    return f"/data/iu/{study(n)}/{view}.png"


def rows(make, order=MOVED):
    return [make(n) for n in order]


def keyed(make):
    return {study(n): make(n) for n in MOVED}


def frame(make, order=MOVED):
    return pd.DataFrame(rows(make, order))


def lines(make):
    return "".join(f"{make(n)}\n" for n in MOVED)


def chat(*texts):
    roles = ["user", "assistant"]
    return [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]


def rexrank(n):
    return {
        "key_image_path": film(n),
        "image_path": [film(n), film(n, 1)],
        "context": "Indication: Cough. Comparison: None.",
        "section_findings": TRUE[n],
        "section_impression": "As above.",
        "report": f"Findings: {TRUE[n]} Impression: As above.",
    }


def swift(n):
    return {
        "response": SAID[n],
        "labels": TRUE[n],
        "logprobs": None,
        "messages": chat(f"<image>{PROMPT}", SAID[n]),
        "images": [{"bytes": None, "path": film(n, view)} for view in (0, 1)],
    }


def write(name, content):
    path = Path(name)
    if isinstance(content, pd.DataFrame):
        write_table(content, path)
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, content)))
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


@pytest.fixture(autouse=True)
def annotation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = rows(lambda n: {"id": study(n), "image_path": [film(n)], "report": TRUE[n]}, TRUE)
    train = [{"id": study(n), "report": "Some other report."} for n in (1, 2, 3, 4)]
    write("annotation.json", {"train": train, "test": test})


def paired(path, references="annotation.json", column=None, **options):
    return pair([Path(path)], references and Path(references), ExportSettings(**options), column)


def assert_right(pairing):
    (file,) = pairing.files
    pairs = zip(pairing.studies["reference"], file.reports, strict=True)
    assert sorted(pairs) == sorted((TRUE[n], SAID[n]) for n in TRUE)
    assert (pairing.warnings, file.warnings) == ([], [])


def both(reference, output, **more):
    return frame(lambda n: {"uid": n, reference: TRUE[n], output: SAID[n], **more})


WITH_BOTH_TEXTS = {
    "rexrank.json": keyed(lambda n: rexrank(n) | {"model_prediction": SAID[n]}),
    "swift.jsonl": rows(swift),
    "swift.csv": frame(swift),
    "swift.parquet": frame(swift),
    "findings.csv": both("findings", "generated_findings"),
    "reports.csv": both("ground_truth_report", "generated_report"),
    "typed.xlsx": both("Radiologist's report", "AI Report", Notes="Looks fine to me."),
    "capitals.csv": both("GROUNDTRUTHREPORT", "GENERATEDREPORT"),
    "camel.csv": both("trueCaption", "predCaption"),
    "named-model.csv": both("report", "MedGemma output"),
    "only-reference-named.csv": both("gt", "llava_med"),
    "classes.csv": both("report", "generated", label="Pleural Effusion", pred=1, pred_score=0.5),
    "question.csv": both("answer", "response", question=PROMPT, reasoning="Let me think it over."),
    "alpaca.jsonl": both("output", "predict", instruction=PROMPT, input="").to_dict("records"),
    "sections.csv": both(
        "gt_findings", "pred_findings", gt_impression="Abnormal.", pred_impression="Normal."
    ),
    "summaries.csv": both("impression", "generated_impression", findings="Much is seen here."),
    "llava.jsonl": rows(
        lambda n: (
            {"question_id": n, "prompt": PROMPT, "text": SAID[n], "answer_id": "x7"}
            | {"answer": TRUE[n], "model_id": "llava-v1.5", "metadata": {}}
        )
    ),
    "conversations.json": rows(
        lambda n: {
            "image": film(n),
            "conversations": [
                {"from": "human", "value": PROMPT},
                {"from": "gpt", "value": TRUE[n]},
            ],
            "prediction": SAID[n],
        }
    ),
    "harness.jsonl": rows(
        lambda n: {"doc": {"image": film(n)}, "target": TRUE[n], "resps": [[SAID[n]]]}
    ),
    "sentences.json": keyed(
        lambda n: {
            "Pred Sent": {"0": SAID[n][:-1], "1": ""},
            "Real Sent": dict(enumerate(TRUE[n][:-1].split(". "))),
        }
    ),
    "lists.json": {
        "ids": rows(study),
        "predictions": rows(SAID.get),
        "references": rows(lambda n: [TRUE[n]]),
        "bleu": [0.4, 0.1],
        "epoch": 7,
    },
    "split.json": both("reference", "generated").to_json(orient="split"),
}
WITH_IDS = {
    "nih.csv": frame(lambda n: {"Image Index": f"{study(n)}-1001.png", "prediction": SAID[n]}),
    "prefix.csv": frame(lambda n: {"sample": f"test_{study(n)}", "prediction": SAID[n]}),
    "index.csv": ",prediction\n" + lines(lambda n: f'{study(n)},"{SAID[n]}"'),
    "index.tsv": "\tprediction\n" + lines(lambda n: f"{study(n)}\t{SAID[n]}"),
    "unusual.csv": frame(lambda n: {"Fall": f"CXR{n}", "Befund": SAID[n]}),
    "numbers.csv": frame(
        lambda n: {"Nr": n, "num_tokens": MOVED[MOVED.index(n) - 1], "text": SAID[n]}
    ),
    "row-numbers.csv": frame(
        lambda n: {"id": MOVED.index(n) + 1, "xray": film(n), "text": SAID[n]}
    ),
    "prior.csv": frame(lambda n: {"image": film(n), "prior_image": film(n // 10), "text": SAID[n]}),
    "two-films.csv": frame(lambda n: {"scans": f"x{n}.png;{film(n)}", "text": SAID[n]}),
    "printed-lists.csv": frame(lambda n: {"paths": [film(n), film(n, 1)], "pred": [SAID[n]]}),
    "tab.tsv": lines(lambda n: f"{study(n)}-1001.png\t{SAID[n]}"),
    "text-first.tsv": lines(lambda n: f"{SAID[n]}\t{n}"),
    "comma.csv": lines(lambda n: f"CXR{n},{SAID[n]}"),
    "colon.txt": lines(lambda n: f"{film(n)}: {SAID[n]}"),
    "bars.txt": "id|prediction\n" + lines(lambda n: f"{study(n)}|{SAID[n]}"),
    "space.txt": lines(lambda n: f"{study(n)} {SAID[n]}"),
    "pairs.json": rows(lambda n: [study(n), SAID[n]]),
    "one-a-line.jsonl": rows(lambda n: {study(n): SAID[n]}),
    "wrapped.json": {"model": "mine", "results": keyed(SAID.get)},
    "of-a-split.json": {"test": keyed(SAID.get)},
    "regions.json": keyed(lambda n: {"report": {"lung": SAID[n][:-1], "bone": None}}),
    "structured.json": keyed(lambda n: {"output": {"findings": SAID[n], "impression": "Fine."}}),
    "vllm.jsonl": rows(
        lambda n: {"meta": {"study": n}, "outputs": [{"text": SAID[n], "finish_reason": "stop"}]}
    ),
    "batch.jsonl": rows(
        lambda n: {
            "id": f"batch_req_{n}x",
            "custom_id": study(n),
            "response": {"body": {"choices": [{"message": chat("", SAID[n])[1]}]}},
            "error": None,
        }
    ),
    "pipeline.json": keyed(lambda n: [{"generated_text": chat(PROMPT, SAID[n])}]),
    "reasoning.json": keyed(lambda n: f"<think>{'Well then. ' * 6000}</think>{SAID[n]}"),
    "echo.jsonl": rows(
        lambda n: {"id": n, "query": f"<image>\n{PROMPT}", "text": f"{PROMPT} {SAID[n]}"}
    ),
    "echo-of-messages.jsonl": rows(
        lambda n: swift(n) | {"response": f"user\n{PROMPT}\nassistant\n{SAID[n]}"}
    ),
    "echo-of-two.csv": frame(
        lambda n: (
            {"id": n, "prompt": PROMPT, "system": "Be brief, please."}
            | {"output": f"Be brief, please.\n\n{PROMPT}\n{SAID[n]}"}
        )
    ),
    "patients.csv": frame(lambda n: {"patient_id": n, "pred": SAID[n]}),
    "tuples.csv": frame(lambda n: {"id": str((study(n),)), "pred": SAID[n]}),
    "tensors.csv": frame(lambda n: {"nr": f"tensor([{n}])", "pred": SAID[n]}),
    "unnamed-by-pandas.csv": frame(lambda n: [study(n), SAID[n]]).to_csv(),
    "films-in-messages.json": rows(
        lambda n: {
            "messages": chat([{"image_url": {"url": film(n)}}, {"type": "text", "text": PROMPT}]),
            "output": f"{PROMPT} {SAID[n]}",
        }
    ),
    "copy-under-any-name.csv": both("befund", "report"),
}


@pytest.mark.parametrize("name", WITH_BOTH_TEXTS | WITH_IDS)
def test_output_is_found_and_joined_by_its_ids(name):
    path = write(name, (WITH_BOTH_TEXTS | WITH_IDS)[name])
    assert_right(pairing := paired(path))
    assert pairing.files[0].joined_by == "id"
    studies = frame(lambda n: {"study_id": f"CXR{n}", "findings": TRUE[n]}, TRUE)
    assert reports_for(path, ExportSettings(), studies).reports == list(SAID.values())


@pytest.mark.parametrize("name", WITH_BOTH_TEXTS)
def test_file_with_both_texts_is_scored_alone(name):
    assert_right(paired(write(name, WITH_BOTH_TEXTS[name]), references=None))


REFERENCES = {
    "rexrank.json": keyed(rexrank),
    "swift.jsonl": rows(swift, TRUE),
    "queries.jsonl": rows(
        lambda n: {"query": PROMPT, "response": TRUE[n], "images": [film(n)]}, TRUE
    ),
    "messages.jsonl": rows(
        lambda n: {"messages": chat(PROMPT, TRUE[n]), "images": [film(n)]}, TRUE
    ),
    "kaggle.csv": frame(
        lambda n: (
            {"uid": n, "MeSH": "normal", "image": "Xray Chest PA and Lateral"}
            | {"indication": "Chest pain.", "findings": TRUE[n], "impression": "Abnormal."}
        ),
        TRUE,
    ),
    "unusual.csv": frame(lambda n: {"age": 50 + n, "Aufnahme": film(n), "Befund": TRUE[n]}, TRUE),
    "numbers.csv": frame(lambda n: {"Nr": n, "report": TRUE[n], "labels": "Edema, Fracture"}, TRUE),
    "tab.tsv": "".join(f"{study(n)}\t{TRUE[n]}\n" for n in TRUE),
    "numbered-otherwise.json": rows(
        lambda n: {"id": MOVED[MOVED.index(n) - 1], "image": film(n), "report": TRUE[n]}
    ),
    "with-pixels.parquet": frame(
        lambda n: {"image": {"bytes": b"\x89PNG", "path": film(n)}, "report": TRUE[n]}, TRUE
    ),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_references_are_found_and_joined_by_their_ids(name):
    path = write("output.csv", WITH_IDS["nih.csv"])
    assert_right(paired(path, write(name, REFERENCES[name])))


@pytest.mark.parametrize("ids", [["A7-x", "B2-y", "C9-z", "D1-w"], [3, 0, 2, 1], [7, 93, 5, 60]])
@pytest.mark.parametrize("more", [{}, {"study_id": rows(study)}])
def test_a_column_that_both_files_have_joins_them(ids, more):
    write("refs.csv", pd.DataFrame({"order no": ids, "report": rows(TRUE.get), **more})[::-1])
    output = write("a.csv", pd.DataFrame({"Order No": ids, "prediction": rows(SAID.get)}))
    assert_right(paired(output, "refs.csv"))


@pytest.mark.parametrize(
    "more",
    [
        {"Unnamed: 0": range(4)},
        {"question_id": range(4)},
        {"Unnamed: 0": range(4, 8)},
        {
            "n_tokens": [10, 41, 20, 41],
            "seed": 10,
            "answer_id": list("wxyz"),
            "bleu": [0.1, 0.2, 0.3, 1.0],
        },
    ],
)
def test_rows_without_ids_are_joined_by_order_and_that_is_said(more):
    assert_right(pairing := paired(write("a.csv", pd.DataFrame({**more, "text": SAID.values()}))))
    assert pairing.files[0].phrase == (
        "the column 'text' in a.csv, joined by order, as in annotation.json"
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (both("generated", "prediction"), "'generated' or 'prediction'.*--report-column"),
        (both("report", "findings"), "'report' or 'findings'"),
        (both("report", "medgemma"), "'report' or 'medgemma', as 'report' repeats the references"),
        (both("output", "draft"), "'output' or 'draft', as 'output' repeats"),
        (both("prediction", "reference"), "'prediction' or 'reference', as 'prediction' repeats"),
        (both("report", "comment"), "'report' or 'comment'"),
        (both("gt", "report", baseline="All is well."), "'report' or 'baseline'"),
        (both("gt", "report", prediction="Pneumonia"), "'prediction' or 'report'"),
        (frame(lambda n: rexrank(n) | {"id": n}), "no column 'generated'.*--report-column"),
        (lines(film), "no column 'generated'"),
        (frame(lambda n: {"id": n, "prompt": PROMPT}), "no column 'generated'"),
        (frame(lambda n: {"scan": film(n + 50), "text": SAID[n]}), "none of its 4 ids matches"),
        (frame(lambda n: {"x": f"CXR{n + 50}_IM-0099", "text": SAID[n]}), "none of its 4 ids"),
        (frame(lambda n: {"Nr": n + (n == 41), "text": SAID[n]}), "3 of the 4 numbers in 'Nr'"),
        (frame(lambda n: {"idx": [*TRUE].index(n), "text": SAID[n]}), "'idx' numbers its rows in"),
        (frame(lambda n: {"label": TRUE[n], "predict": SAID[n]}), "it is in another order"),
    ],
)
def test_output_that_can_be_read_in_two_ways_is_refused(content, cause):
    with pytest.raises(CxrgenError, match=cause):
        paired(write("a.csv", content))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (both("reference", "gt"), "'reference' or 'gt'.*--reference-column"),
        (both("report", "findings"), "'report' or 'findings'"),
        (both("report", "rewritten_report"), "'report' or 'rewritten_report'"),
        (both("doctor", "report"), "'report' or 'doctor', as 'report' repeats a.json"),
        (frame(lambda n: {"id": n, "prediction": SAID[n]}), "no column 'reference'"),
    ],
)
def test_references_that_can_be_read_in_two_ways_are_refused(content, cause):
    with pytest.raises(CxrgenError, match=cause):
        paired(write("a.json", keyed(SAID.get)), write("refs.csv", content))


@pytest.mark.parametrize(
    "content",
    [
        both("doctor", "model_a"),
        both("baseline", "generated"),
        both("findings", "generated_impression"),
        frame(lambda n: {"text": PROMPT, "generated": SAID[n]}),
        frame(lambda n: {"answer": SAID[n], "response": f"Answer: {SAID[n]}"}),
        frame(lambda n: swift(n) | {"labels": None}),
    ],
)
def test_file_alone_is_refused_unless_its_references_are_sure(content):
    with pytest.raises(CxrgenError, match=r"--(reference|report)-column"):
        paired(write("a.csv", content), references=None)


def test_named_column_is_not_doubted():
    path = write("a.csv", both("report", "medgemma"))
    assert_right(paired(path, report_column="medgemma"))
    assert_right(paired(path, references=None, column="report"))
    assert paired(path, report_column="report").files[0].reports == list(TRUE.values())


def test_perfect_output_beside_its_references_is_scored():
    path = write("a.jsonl", rows(lambda n: swift(n) | {"response": TRUE[n]}))
    for references in ("annotation.json", None):
        pairing = paired(path, references)
        assert pairing.files[0].reports == list(pairing.studies["reference"])


def test_known_form_vouches_for_a_perfect_output():
    path = write("a.jsonl", rows(lambda n: swift(n) | {"response": TRUE[n], "labels": SAID[n]}))
    assert paired(path).files[0].reports == list(TRUE.values())


def test_regions_are_joined_as_sentences():
    regions = {"lung": "No effusion", "heart": ["Large.", "Round"], "bone": ""}
    pairing = paired(write("a.json", keyed(lambda _: {"report": regions})))
    assert set(pairing.files[0].reports) == {"No effusion. Large. Round."}


@pytest.mark.parametrize("references", [None, "a.csv"])
def test_row_without_a_reference_is_left_out_with_one_warning(references):
    table = both("reference", "generated")
    table.loc[len(table)] = [77, "", "Normal chest."]
    pairing = paired(write("a.csv", table), references)
    assert (len(pairing.studies), pairing.files[0].warnings) == (4, [])
    assert pairing.warnings == ["a.csv has an empty reference for 1 study (77). They are left out."]


NAMES = ["report", "text", "findings", "output", "response", "prediction", "mine", "gpt4_report"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=2, max_size=2, unique=True),
    id_name=st.sampled_from(["id", "Image Index", "x", "", "accession"]),
    spell=st.sampled_from([str, study, film]),
    order=st.permutations(MOVED),
    places=st.permutations(range(3)),
)
def test_no_heading_or_order_gives_a_wrong_score(names, id_name, spell, order, places):
    table = frame(lambda n: {id_name: spell(n), names[0]: TRUE[n], names[1]: SAID[n]}, order)
    try:
        pairing, refusal = paired(write("a.csv", table.iloc[:, list(places)])), ""
    except CxrgenError as error:
        refusal = str(error)
    if refusal:
        assert all(repr(name) in refusal for name in names)
    else:
        assert_right(pairing)


@pytest.mark.parametrize(
    "heading",
    [
        *("prediction_seed0", "pred_fold1", "generated_report_epoch10", "output_step500"),
        *("pred_cot", "response_with_reasoning", "output_with_context", "pred_no_history"),
        *("generated_image_caption", "predWithPrior", "output (w/o indication)", "gen_from_prompt"),
    ],
)
def test_words_on_how_an_output_was_made_do_not_hide_it(heading):
    for references in ("annotation.json", None):
        assert_right(paired(write("a.csv", both("report", heading)), references))
    with pytest.raises(CxrgenError, match=r"could be in .* or 'prediction'"):
        paired(write("a.csv", both("gt", heading).assign(prediction="All is well.")))


@pytest.mark.parametrize(
    "heading",
    [
        *("image_caption", "retrieved_report", "system", "history", "few_shot_prompt", "reasoning"),
        *("llava_impression", "prior_model", "view", "error", "summary", "output_explanation"),
    ],
)
@pytest.mark.parametrize("form", [str, str.upper, "FINDINGS:  {}\nIMPRESSION: See above.".format])
def test_copy_of_the_references_is_refused_beside_prose_under_any_heading(heading, form):
    table = frame(lambda n: {"id": n, "report": form(TRUE[n]), heading: SAID[n]})
    with pytest.raises(CxrgenError, match=f"'report' or '{heading}', as 'report' repeats"):
        paired(write("a.csv", table))


@pytest.mark.parametrize(
    "heading",
    ["system", "retrieved_report", "comment", "cot", "zero_shot_prompt", "impression_llava"],
)
def test_output_that_repeats_the_references_is_refused_beside_other_reports(heading):
    with pytest.raises(CxrgenError, match=f"'output' or '{heading}'"):
        paired(write("a.csv", both("output", heading)))


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("pred_seed0", ""), ("mine", "Normal chest"), ("mine", ["ERROR"] * 3 + ["All is well."])],
)
def test_copy_of_the_references_is_refused_beside_a_poor_output(heading, cells):
    with pytest.raises(CxrgenError, match=f"'report' or '{heading}'"):
        paired(write("a.csv", both("report", heading).assign(**{heading: cells})))


def test_one_section_of_the_references_is_a_copy_of_them():
    whole = keyed(lambda n: f"FINDINGS: {TRUE[n]} IMPRESSION: This needs a second look soon.")
    with pytest.raises(CxrgenError, match="'findings' or 'history'"):
        paired(write("a.csv", both("findings", "history")), write("refs.json", whole))


PREDICTED = {"error": "", "warning": "The film is small.", "frontal": "", "findings": "a b; c d."}
PREDICTED["not_assessed"] = "free air under the diaphragm"


@pytest.mark.parametrize(
    ("heading", "more"),
    [
        ("generated", {"notes": "Looks fine to me.", "reference": rows(TRUE.get)}),
        ("model_output", {"prompt": PROMPT, "system": "Be brief, please."}),
        ("prediction", {"indication": rows(SAID.get), "prior_report": rows(SAID.get)}),
        ("generated_findings", {"generated_impression": rows(SAID.get)}),
        ("medgemma_output", {"prompt": PROMPT, "output_status": "It went well."}),
        ("response", {"query": rows(lambda n: f"Look at film {n}."), "reasoning": rows(SAID.get)}),
        ("report", PREDICTED),
    ],
)
def test_perfect_output_is_scored_where_heading_or_form_leaves_no_doubt(heading, more):
    path = write("a.csv", frame(lambda n: {"id": n, heading: TRUE[n]}).assign(**more))
    for references in ["annotation.json", None][: 1 + ("reference" in more)]:
        pairing = paired(path, references)
        assert pairing.files[0].reports == list(pairing.studies["reference"])


@pytest.mark.parametrize("heading", ["num", "label", "num_study", "n_case", "fold", "title"])
@pytest.mark.parametrize("spell", [str, "Case {} of the chest set.".format])
@pytest.mark.parametrize("where", ["output", "references", "both"])
def test_ids_that_match_one_to_one_join_whatever_they_look_like(heading, spell, where):
    is_text = heading == "label" and spell is not str  # References go by that heading too.
    theirs = "study_id" if where == "output" or is_text else heading
    heading = "id" if where == "references" else heading
    write("refs.csv", frame(lambda n: {theirs: spell(n), "report": TRUE[n]}, TRUE))
    path = write("a.csv", frame(lambda n: {heading: spell(n), "prediction": SAID[n]}))
    assert_right(paired(path, "refs.csv"))


@pytest.mark.parametrize(
    ("heading", "ids", "theirs"),
    [
        ("case", range(2, 6), range(1, 5)),
        ("case", range(1, 5), range(2, 6)),
        ("Unnamed: 0", range(11, 15), range(10, 14)),
        ("label", [7, 3, 9, 5], range(1, 10)),
    ],
)
def test_numbers_that_nearly_match_the_ids_are_not_joined_by_order(heading, ids, theirs):
    write("refs.csv", pd.DataFrame({"study_id": theirs, "report": TRUE[10]}))
    path = write("a.csv", pd.DataFrame({heading: ids, "prediction": SAID.values()}))
    with pytest.raises(CxrgenError, match="--id-column"):
        paired(path, "refs.csv")


@pytest.mark.parametrize("heading", ["report_status", "report_footer", "signed"])
@pytest.mark.parametrize("texts", [SAID, TRUE])
def test_stock_sentence_beside_the_references_is_no_second_choice(heading, texts):
    table = frame(lambda n: {"id": study(n), "report": TRUE[n], heading: "It has been signed."})
    pairing = paired(write("a.json", keyed(texts.get)), write("refs.csv", table))
    assert list(pairing.studies["reference"]) == rows(TRUE.get)

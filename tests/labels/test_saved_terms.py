"""MeSH terms that were made elsewhere: saved MTI output, and IU's XML."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.methods import tag_studies
from cxrgen.labels.mesh.mti_files import import_mti_files, parse_mti_output
from cxrgen.labels.settings import MeshSettings

STUDIES = pd.DataFrame(
    {
        "study_id": ["CXR1", "CXR2", "CXR3"],
        "mesh_major": [["Lung/left", "Lung/right/mild", "Spine /old"], ["normal"], ["No Indexing"]],
        "mesh_automatic": [["Edema", "edema"], [], []],
    }
)


def line(term, item="00000000", kind="MH", note="note"):
    return f"{item}|{term}|C0000001|10|{kind}|{note}|TI|MM\n"


@pytest.fixture
def tag(tmp_path):
    def tag(files=None, studies=STUDIES, **settings):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        settings = MeshSettings(**settings or {"method": "mti-files", "mti_files": tmp_path})
        return list(tag_studies(studies, settings, "iu", tmp_path / "cache")["mesh"])

    return tag


def test_files_are_matched_by_name_and_entry_terms_become_headings(tag, caplog):
    files = {
        "CXR1.txt": line("*Lungs", kind="ET", note='For "Lung";x') + line("Lung") + line("*Heart"),
        "more/2.txt": "\ufeffNOT DONE LOOP\r\n" + line("Ribs") + line("injuries", kind="SH"),
        "CXR99.txt": line("Edema"),
        "._CXR1.txt": "left by macOS",
        "notes.md": "not output",
    }
    assert tag(files) == [["Heart", "Lung"], ["Ribs"], []]
    assert "1 studies have no terms" in caplog.text
    assert "unless its selection.require_labels is false" in caplog.text


def test_lines_of_a_batch_are_matched_by_id(tag, tmp_path, caplog):
    batch = line("Ribs", "00000003") + "[2]: *** ERROR *** ERROR ***\n" + line("Lung", "CXR1")
    terms = tag({"2.out": batch + "<< EOT >>\n"}, method="mti-files", mti_files=tmp_path / "2.out")
    assert terms == [["Lung"], [], ["Ribs"]]
    assert "1 items on which MTI failed" in caplog.text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, r"as in CXR1\.txt"),
        ({"all.txt": line("Lung")}, r"as in CXR1\.txt"),
        ({"CXR1.txt": line("Lung") + "00000000|Hea"}, r"CXR1\.txt .* line 2 is not"),
        ({"CXR1.txt": line("Lungs", kind="ET")}, "line 1 names no heading"),
        ({"CXR1.txt": line("Lung", "2")}, "named after the study CXR1, but .* CXR2"),
        ({"CXR1.txt": line("Lung"), "1.txt": line("Ribs")}, "give CXR1 different terms"),
    ],
)
def test_faulty_output_names_the_cause(tag, files, cause):
    with pytest.raises(CxrgenError, match=cause):
        tag(files)


@given(st.lists(st.tuples(st.sampled_from("123"), st.sampled_from(["Lung", "Aorta, Thoracic"]))))
def test_each_line_goes_to_its_own_id(pairs):
    output = parse_mti_output("".join(line(f"*{term}", item) for item, term in pairs))
    assert {(i, term) for i, terms in output.headings.items() for term in terms} == set(pairs)


def test_real_output_has_headings_only(real_data):
    terms = import_mti_files(real_data / "mti", [f"CXR{number}" for number in range(1, 11)])
    assert all(terms)
    assert {"Lung", "Thorax"} <= set().union(*terms)
    assert not {"Lungs", "Chest", "*Lung"} & set().union(*terms)


def test_xml_terms_lose_qualifiers_and_repeats(tag):
    assert tag(method="xml") == [["Lung", "Spine"], ["normal"], []]
    assert tag(method="xml", xml_terms="automatic") == [["edema"], [], []]


def test_source_without_xml_terms_is_refused(tag):
    with pytest.raises(CxrgenError, match="has MeSH/automatic terms"):
        tag(studies=STUDIES[1:], method="xml", xml_terms="automatic")

import json
from collections import Counter

import pandas as pd
import pytest

from cxrgen.cohorts.split import split_as_given
from cxrgen.cohorts.split_file import GivenSplit, read_given_split, read_split_file
from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import Limit

EXPECTED = {"CXR1": "train", "CXR20": "val", "CXR3": "test"}
SPLITS = ["test", "train", "val"] * 2


def write(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "byte-order mark"])
def test_r2gens_ids_are_cut_to_the_study(tmp_path, mark):
    layout = {
        split: [{"id": f"{study}_IM-0001-{n}", "report": "Kite.", "split": split} for n in (1, 2)]
        for study, split in EXPECTED.items()
    }
    assert read_split_file(write(tmp_path, "a.JSON", mark + json.dumps(layout))) == EXPECTED


def test_entry_with_a_study_id_is_known_by_it(tmp_path):
    layout = {"train": [{"id": "0a1b-2c3d", "study_id": 50000001, "subject_id": 7}], "val": []}
    assert read_split_file(write(tmp_path, "a.json", json.dumps(layout))) == {"50000001": "train"}


@pytest.mark.parametrize(
    "text",
    [
        "study_id,split\nCXR1,train\nCXR20,val\nCXR3,test\nCXR1,train\n",
        "\ufeffSplit;Note;Study ID\r\nTraining;;CXR1 \r\n VALID ;x;CXR20\r\ntest;;CXR3\r\n;;\r\n",
        "My split\n\nstudy_id\tsplit\nCXR1\ttrain\nCXR20\tvalidation\nCXR3\ttesting",
    ],
    ids=["script", "spreadsheet", "editor"],
)
def test_table_is_read_as_people_save_it(tmp_path, text):
    assert read_split_file(write(tmp_path, "split.csv", text)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "study_id,split\nCXR1,dev\n", "split of CXR1 is 'dev'"),
        ("a.csv", "study_id,split\nCXR1,\n", "split of CXR1 is ''"),
        ("a.csv", "study_id,split\nCXR1,train\nCXR1,test\n", "CXR1 in both train and test"),
        ("a.csv", "id,split\nCXR1,train\n", "no column 'study_id'"),
        ("a.json", '{"dev": [{"id": "CXR1"}]}', "split of CXR1 is 'dev'"),
        ("a.json", '{"val": [{"id": "CXR1_a"}], "test": [{"id": "CXR1_b"}]}', "both val and test"),
        *(
            ("a.json", text, "layout of R2Gen's")
            for text in ("", "[]", '{"val": [', '{"val": 3}', '{"val": ["CXR1"]}', '{"val": [{}]}')
        ),
    ],
)
def test_fault_is_named_with_its_file(tmp_path, name, text, message):
    with pytest.raises(CxrgenError, match=f"{name}.*{message}"):
        read_split_file(write(tmp_path, name, text))


def split(folder, splits, patients="abcdef"):
    rows = "".join(f"S{i},{name}\n" for i, name in reversed(list(enumerate(splits))))
    selected = pd.DataFrame({"study_id": [f"S{i}" for i in range(6)], "patient_id": [*patients]})
    path = write(folder, "a.csv", f"study_id,split\n{rows}")
    return split_as_given(selected, read_given_split(path, {"file": str(path), "undo": "a.b=c"}))


def test_selected_studies_get_the_files_split(tmp_path):
    assert list(split(tmp_path, [*SPLITS, "test"], "abcaef")["split"]) == SPLITS


def test_patient_in_two_splits_is_refused(tmp_path):
    with pytest.raises(CxrgenError, match="patient a in both test and train"):
        split(tmp_path, SPLITS, "aacdef")


def test_split_of_one_study_is_refused(tmp_path):
    with pytest.raises(
        CxrgenError, match=r"val split would hold 1 .*a\.csv.* at random with a\.b=c"
    ):
        split(tmp_path, [*SPLITS[:5], "train"])


def test_ids_of_no_study_are_counted_and_stop_the_run_above_the_limit(caplog):
    given = GivenSplit(dict.fromkeys(["7", "100", "101", "102"], "train"), "a.csv", "")
    assert given.check_ids({*given.splits, "008"}, Limit(0, "share")) == []
    assert not caplog.text
    known = {"007", "100", "101", "102"}
    fault = "a.csv: 1 of its 4 ids match no study, such as '7'. The collection's look like '007'."
    for limit in (Limit(0.25, "share"), None):
        (note,) = given.check_ids(known, limit)
        assert note.endswith("ids match no study: 1 of train.")
    assert caplog.messages == [f"Warning: {fault}"] * 2
    with pytest.raises(CxrgenError, match=f"{fault}.*raise share from 0.2"):
        given.check_ids(known, Limit(0.2, "share"))


def test_real_annotation_gives_r2gens_counts(real_data):
    splits = read_split_file(real_data / "iu-xray/r2gen-annotation.json")
    assert Counter(splits.values()) == {"train": 2069, "val": 296, "test": 590}

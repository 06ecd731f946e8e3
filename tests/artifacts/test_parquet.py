from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cxrgen.artifacts.parquet import Artifact, add_blank
from cxrgen.errors import CxrgenError

NOTES = Artifact("notes", {"id": pa.string(), "label": pa.int8(), "terms": pa.list_(pa.string())})
FOLD = {"fold": pa.int64()}
LATER = Artifact("notes", {**NOTES.columns, **FOLD}, [add_blank(FOLD)], optional=FOLD)
FRAME = pd.DataFrame(
    {"extra": 0, "terms": [["a", "b"], []], "label": [-1, None], "id": ["007", "NA"]}, index=[5, 3]
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes.parquet"


def test_only_the_artifacts_columns_are_written_with_their_types_and_gaps(path):
    NOTES.write(FRAME, path)
    assert pq.read_table(path).to_pylist() == [
        {"id": "007", "label": -1, "terms": ["a", "b"]},
        {"id": "NA", "label": None, "terms": []},
    ]
    assert NOTES.read(path)["id"].to_dict() == {0: "007", 1: "NA"}


def test_empty_table_keeps_its_columns(path):
    NOTES.write(pd.DataFrame(), path)
    assert list(NOTES.read(path).columns) == ["id", "label", "terms"]


def test_newer_format_is_refused_with_both_versions(path):
    LATER.write(FRAME, path)
    with pytest.raises(
        CxrgenError, match=r"notes\.parquet has format version 2.* up to 1.*Upgrade"
    ):
        NOTES.read(path)


def test_older_format_gains_the_later_columns_and_its_file_is_left_alone(path):
    NOTES.write(FRAME, path)
    before, read = path.read_bytes(), LATER.read(path)
    assert read["id"].tolist() == ["007", "NA"]
    assert read["fold"].isna().all()
    assert path.read_bytes() == before


def test_notes_come_back_as_they_were_written(path):
    NOTES.write(FRAME, path, notes=['2 ids are "extra": é, ü'])
    assert LATER.notes(path) == ['2 ids are "extra": é, ü']
    NOTES.write(FRAME, path)
    assert NOTES.notes(path) == []


@pytest.mark.parametrize("write", [replace(NOTES, kind="other").write, pd.DataFrame.to_parquet])
def test_table_of_another_kind_or_maker_is_refused(path, write):
    write(FRAME, path)
    with pytest.raises(CxrgenError, match=r"notes\.parquet is not a cxrgen 'notes' table"):
        NOTES.read(path)


@pytest.mark.parametrize("length", [0, 100, None], ids=["empty", "cut", "missing"])
def test_damaged_file_is_named(path, length):
    if length is not None:
        NOTES.write(FRAME, path)
        path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(CxrgenError, match=r"notes\.parquet cannot be read"):
        NOTES.read(path)


def test_any_changed_byte_is_harmless_or_gives_a_clear_error(tmp_path):
    words = Artifact("words", {"word": pa.string()})
    frame, path = pd.DataFrame({"word": ["heart", "lung"]}), tmp_path / "words.parquet"
    words.write(frame, path)
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x80]) + whole[place + 1 :])
        try:
            assert set(words.read(path)["word"]) <= {"heart", "lung"}
        except CxrgenError:
            refused += 1
    assert refused > len(whole) / 4

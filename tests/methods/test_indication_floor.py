import pandas as pd
import pytest
from stages import made_up_samples

from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.methods.floors.method import Floors, FloorSettings
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Inputs, Studies
from cxrgen.methods.training_cohort import CohortReference
from cxrgen.training.packed import PackedStudies

SETTINGS = FloorSettings(floor="indication", image_size=32)
TRAIN = [
    ("Chest pain", "Heart large."),
    ("chest pain.", "Lungs clear."),
    ("CHEST PAIN", "Lungs clear."),
    ("Fall, rib pain", "Rib bent."),
    ("", "Tube high."),
]


def fit(train=TRAIN):
    val = [("", "Tube high."), ("", "Lungs hazy.")]
    splits = (pd.DataFrame(rows, columns=["indication", "findings"]) for rows in (train, val))
    return Floors().fit(SETTINGS, *(PackedStudies(table, []) for table in splits), Inputs())


def reports(model, **table):
    # It has no way to read a film.
    return [
        prediction.report for prediction in model.generate(Studies(pd.DataFrame(table), None, None))
    ]


def test_it_gives_the_report_of_the_likest_indication_or_else_the_constant_one(tmp_path):
    save_model(fit(), "floor", tmp_path / "model")
    indications, findings = zip(*TRAIN, strict=True)
    samples = made_up_samples(["train"] * 5).assign(indication=indications, findings=findings)
    SAMPLES.write(samples, tmp_path / "samples.parquet")
    CohortReference.of(tmp_path / "samples.parquet", [], None).write(tmp_path / "model")
    assert [file for file in (tmp_path / "model").iterdir() if b"rib" in file.read_bytes()] == []
    asked = ["Pain after a fall", "chest pain", "fever", ""]
    expected = ["Rib bent.", "Lungs clear.", "Tube high.", "Tube high."]
    assert reports(fit(), indication=asked) == expected
    assert reports(load_model(tmp_path / "model"), indication=asked) == expected
    assert reports(fit(), study_id=["1"]) == ["Tube high."]


def test_training_split_without_indications_is_refused():
    with pytest.raises(CxrgenError, match="No training study has an indication"):
        fit([("", "Tube."), ("-", "Rib.")])

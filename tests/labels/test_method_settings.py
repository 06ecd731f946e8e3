from typing import Literal

import pytest
from pydantic import ValidationError

from cxrgen import bundle
from cxrgen.errors import CxrgenError
from cxrgen.labels.settings import LabelerSettings, MeshSettings, ObservationSettings
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.config.tree import SourceLabels
from cxrgen.planning.plan import dump_method, rules_digest

DEFAULTS = read_overlay(bundle.ROOT / "config.yaml")
COMMAND = "label {input} {output}"


@pytest.mark.parametrize(
    ("section", "values", "cause"),
    [
        ("observations", {"method": "file"}, "needs the setting `file`"),
        ("observations", {"file": "labels.csv"}, "Set `method: file`"),
        ("observations", {"method": "command", "command": "label.py"}, "name its two files"),
        ("observations", {"method": "command", "command": "a '{input}"}, "No closing quotation"),
        ("mesh", {"method": "mti"}, "needs the setting `mti_email`"),
        ("mesh", {"method": "xml", "mti_files": "saved"}, "Set `method: mti-files`"),
        ("mesh", {"mti_login_url": "http://login.invalid"}, "use https"),
        ("mesh", {"mti_key": "secret"}, "no such setting$"),
    ],
)
def test_faulty_setting_is_named(section, values, cause):
    with pytest.raises(CxrgenError, match=f"sources.iu.{section}.*{cause}"):
        load_config(merge(DEFAULTS, {"sources": {"iu": {section: values}}}))


def test_file_cannot_be_the_scoring_labeler():
    overlay = {"cohorts": {"demo": {"scoring": {"labeler": {"method": "file"}}}}}
    with pytest.raises(CxrgenError, match=r"labeler\.method: .*no labels for generated reports"):
        load_config(merge(DEFAULTS, overlay))


def test_new_reader_is_refused_mti_when_settings_load():
    class NewSource(SourceLabels):
        reader: Literal["new"] = "new"

    with pytest.raises(ValidationError, match="not 'new'"):
        NewSource(mesh={"method": "mti", "mti_email": "someone@example.org"})


@pytest.mark.parametrize("kind", [LabelerSettings, ObservationSettings, MeshSettings])
def test_every_setting_is_read_by_some_method(kind):
    assert {"method"}.union(*kind.READS.values()) == set(kind.model_fields)


def test_only_the_chosen_methods_settings_are_tracked():
    assert dump_method(MeshSettings(mti_retries=1)) == dump_method(MeshSettings())
    tracked = dump_method(LabelerSettings(method="command", command=COMMAND))
    assert tracked == {"method": "command", "command": COMMAND, "command_folder": None}


def test_what_a_command_writes_in_its_folder_is_not_tracked(tmp_path):
    settings = LabelerSettings(method="command", command=COMMAND, command_folder=tmp_path)
    before = rules_digest(settings, "labeler")
    (tmp_path / "run.log").write_text("done")
    assert rules_digest(settings, "labeler") == before


def test_saved_mti_output_is_tracked_by_name_too(tmp_path):
    settings = MeshSettings(method="mti-files", mti_files=tmp_path)
    (tmp_path / "CXR1.txt").write_text("one")
    digests = {rules_digest(settings)}
    (tmp_path / "CXR1.txt").write_text("another")
    digests.add(rules_digest(settings))
    (tmp_path / "CXR1.txt").rename(tmp_path / "CXR2.txt")
    digests.add(rules_digest(settings))
    assert len(digests) == 3

from pathlib import Path

import pytest

from cxrgen.errors import CxrgenError
from cxrgen.sources.manifest import parse_manifest
from cxrgen.sources.settings import ManifestLayout


@pytest.fixture
def parse(tmp_path):
    def parse(*rows):
        for name in "abcd":
            (tmp_path / name).touch()
        header = "study_id,patient_id,path,view,split,report"
        (tmp_path / "films.csv").write_text("\n".join([header, *rows]))
        parsed = parse_manifest(tmp_path / "films.csv")
        parsed.problems.stop_at_errors()
        return parsed.collection, parsed.splits

    return parse


def test_rows_become_studies_in_order_with_the_splits_that_are_given(parse):
    parsed, splits = parse("010,p,a,LL,test,Kite.", "9,q,b,PA,,Box.", "010,p,c,AP,,")
    assert parsed.studies[["study_id", "patient_id", "findings"]].to_numpy().tolist() == [
        ["9", "q", "Box."],
        ["010", "p", "Kite."],
    ]
    assert parsed.films["given_view"].tolist() == ["frontal", "lateral", "frontal"]
    assert splits.to_numpy().tolist() == [["010", "test"]]


def test_only_a_lone_film_can_do_without_its_view(parse):
    parsed, _ = parse("1,p,a,,,Kite.", "2,p,b,LL,,Kite.", "3,p,c,,,Kite.", "3,p,d,,,Kite.")
    assert parsed.films["given_view"].tolist() == ["frontal", "lateral", "", ""]


@pytest.mark.parametrize("length", [50_001, 200_000])
def test_missing_film_and_empty_or_overlong_report_are_set_aside(parse, length):
    parsed, _ = parse("1,p,gone,,,Kite.", "2,p,a,,,", f"3,p,b,,,{'a' * length}")
    assert [(s, f.rsplit("/")[-1], r.split(":")[0]) for s, f, r in parsed.set_aside.values] == [
        ("1", "gone", "image file not found"),
        ("2", "films.csv", "no findings section"),
        ("3", "films.csv", "report is too long"),
    ]
    assert parsed.films["study_id"].tolist() == ["2"]


def test_studies_are_not_set_aside_where_none_has_a_report(parse):
    parsed, _ = parse("1,p,a,,,", "2,p,b,,,nan")
    assert parsed.studies["findings"].tolist() == ["", ""]
    assert parsed.set_aside.empty


def test_manifest_of_films_that_are_all_elsewhere_says_where_it_looked(parse):
    with pytest.raises(CxrgenError, match=r"None of the films exists, such as /.*/gone"):
        parse("1,p,gone,,,Kite.")


def test_oblique_film_is_set_aside_and_its_study_stays(parse):
    parsed, _ = parse("1,p,a,RAO,,Kite.", "1,p,b,AP portable,,")
    assert parsed.films["given_view"].tolist() == ["frontal"]
    assert parsed.set_aside["reason"].tolist() == ["neither frontal nor lateral"]


def test_films_beside_a_relative_manifest_move_with_it(parse, tmp_path, monkeypatch):
    parse("1,p,a,,,Kite.")
    monkeypatch.chdir(tmp_path.parent)
    films = parse_manifest(Path(tmp_path.name, "films.csv")).collection.films
    assert films["path"].tolist() == [f"{tmp_path.name}/a"]


def test_whole_reports_are_split_unless_that_is_turned_off_which_is_warned_of(tmp_path):
    whole = "HISTORY: Cough. FINDINGS: Kite. IMPRESSION: Box. Signed by A. Reader"
    (tmp_path / "a").touch()
    (path := tmp_path / "films.csv").write_text(
        f"study,patient,image,report,impression\n1,p,a,{whole},\n2,p,b,Clear.,Normal.\n"
    )
    as_given, split = (parse_manifest(path, ManifestLayout(parse_sections=on)) for on in (0, 1))
    unsigned = "HISTORY: Cough.\nFINDINGS: Kite.\nIMPRESSION: Box."
    assert as_given.collection.studies["findings"].tolist() == [unsigned, "Clear."]
    assert "1 of 2 reports have other sections" in as_given.warnings[0]
    assert split.warnings == []
    assert parse_manifest(path).collection.studies.equals(split.collection.studies)
    sections = split.collection.studies[["indication", "findings", "impression"]]
    assert sections.to_numpy().tolist() == [["Cough.", "Kite.", "Box."], ["", "Clear.", "Normal."]]


def test_mixed_manifest_keeps_plain_findings_and_no_header_or_signature(parse):
    parsed, _ = parse(
        '1,p,a,,,"Clear  lungs.\nNo kite"',
        '2,q,b,,,"Patient: Jane Quill\nMRN: 4417023\nThe heart is large.\nOmar Reed, MD"',
        '3,r,c,,,"Patient: Tom Quill\nAccession: 2209871"',
    )
    assert parsed.studies["findings"].tolist() == [
        "Clear  lungs.\nNo kite",
        "The heart is large.",
        "",
    ]
    assert parsed.set_aside["study_id"].tolist() == ["3"]


def test_signature_in_the_column_of_impressions_is_dropped(tmp_path):
    (tmp_path / "a").touch()
    (path := tmp_path / "films.csv").write_text(
        "study,patient,image,impression\n1,p,a,Normal chest. Signed by A. Reader\n"
    )
    assert parse_manifest(path).collection.studies["impression"].tolist() == ["Normal chest."]


def test_collection_of_impressions_lacks_no_findings(tmp_path):
    (tmp_path / "a").touch()
    (path := tmp_path / "films.csv").write_text("study,patient,image,impression\n1,p,a,Box.\n")
    assert parse_manifest(path).collection.set_aside.empty

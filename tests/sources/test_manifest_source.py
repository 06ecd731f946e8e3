import pytest

from cxrgen.errors import CxrgenError
from cxrgen.sources.manifest_source import parse_manifest


@pytest.fixture
def parse(tmp_path):
    def parse(*rows):
        for name in "abcd":
            (tmp_path / name).touch()
        header = "study_id,patient_id,path,view,split,report"
        (tmp_path / "films.csv").write_text("\n".join([header, *rows]))
        return parse_manifest(tmp_path / "films.csv")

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
    with pytest.raises(CxrgenError, match=r"none of its films exists, such as /.*/gone"):
        parse("1,p,gone,,,Kite.")

import pandas as pd
import pytest
from PIL import Image

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import BROKEN_XML, MISSING_FILM, Limit, SetAside
from cxrgen.images.film_check import FilmCheck
from cxrgen.sources.collection import Film, SourceReport, assemble


def check(broken=0, missing=0, empty=0):
    """Of ten reports and ten films."""
    reports = [
        SourceReport(f"S{n}", "P", f"{n}.xml", {"findings": "Kite." * (n >= empty)})
        for n in range(10 - broken)
    ]
    films = [Film("S0", str(n), f"{n}.png") for n in range(10 - missing)]
    set_aside = [SetAside(None, "cut.xml", f"{BROKEN_XML}: cut")] * broken
    set_aside += [SetAside("S0", "gone.png", MISSING_FILM)] * missing
    assemble(reports, films, set_aside).check(Limit(0.2, "bad"), Limit(0.5, "empty"))


def test_run_goes_on_at_each_limit():
    check(broken=2, missing=2, empty=4)


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"broken": 3}, r"10 reports .* 3 \(unreadable XML: 3\).* cut\.xml .* raise bad from 0\.2"),
        ({"missing": 3}, r"10 films .* gone\.png of study S0 .* raise bad from"),
        ({"empty": 6}, r"\(no findings section: 6\).* raise empty from 0\.5"),
    ],
)
def test_run_stops_past_a_limit_and_names_its_setting(faults, message):
    with pytest.raises(CxrgenError, match=message):
        check(**faults)


@pytest.fixture
def views(tmp_path):
    paths = [tmp_path / f"{name}.png" for name in ("sound", "cut", "blank", "gone", "known")]
    Image.linear_gradient("L").save(paths[0])
    paths[1].write_bytes(paths[0].read_bytes()[:100])
    Image.new("L", (8, 8)).save(paths[2])
    films = {"study_id": [*"abcde"], "path": map(str, paths), "decoded": [False] * 4 + [True]}
    return pd.DataFrame(films)


def test_film_check_decodes_only_what_is_asked_for_and_not_yet_known(views):
    films, paths = FilmCheck(views, Limit(1, "bad"), threads=2), views["path"].tolist()
    assert set(films.find_broken([*paths[:3], paths[4]])) == set(paths[1:3])
    assert films.find_broken(paths[:3]) == []
    assert films.decoded == 3
    reasons = films.set_aside.set_index("study_id")["reason"].str.split(":").str[0]
    assert reasons.to_dict() == {"b": "unreadable image", "c": "blank image"}


def test_film_check_stops_past_the_limit(views):
    with pytest.raises(CxrgenError, match=r"of the 4 selected films .* raise bad"):
        FilmCheck(views, Limit(0.5, "bad"), threads=1).find_broken(views["path"])

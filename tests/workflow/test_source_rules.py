from xml.etree import ElementTree

import pytest
from PIL import Image

from cxrgen.sources.phantom.findings import DRAWN_OBSERVATIONS

pytestmark = pytest.mark.xdist_group("workflow")


def true_views(truth):
    return {
        image: view
        for view in ("frontal", "lateral")
        for images in truth[f"{view}_images"]
        for image in images
    }


def whole_studies(truth):
    """Those whose findings section was not cut short."""
    return truth[~truth["quirk"].isin(["no findings section", "two sentences"])]


def test_draw_phantoms_writes_the_studies_and_size_asked_for(tiny):
    drawn = tiny.through("draw_phantoms").source / "drawn"
    assert len(list(drawn.glob("reports/*/*.xml"))) == len(tiny.truth()) == 80
    films = list(drawn.glob("images/*.png"))
    assert {film.stem for film in films} == set(true_views(tiny.truth()))
    with Image.open(films[0]) as film:
        assert film.size == (32, 32)


def test_parse_reports_keeps_every_study_and_film_and_the_findings_as_written(tiny):
    studies = tiny.through("parse_reports").source_table("studies").set_index("study_id")
    assert set(studies.index) == set(tiny.truth().index)
    assert set(tiny.source_table("films")["image_id"]) == set(true_views(tiny.truth()))
    without_findings = tiny.truth().query("quirk == 'no findings section'").index
    assert list(tiny.source_table("set_aside/parse")["study_id"]) == list(without_findings)
    xml = ElementTree.parse(tiny.source / "drawn/reports/ecgen-radiology/5.xml")
    assert studies.loc["CXR5", "findings"] == xml.find(".//*[@Label='FINDINGS']").text


def test_decide_views_finds_the_drawn_views_from_the_pixels(tiny):
    views = tiny.through("decide_views").source_table("views")
    assert dict(zip(views["image_id"], views["view"], strict=True)) == true_views(tiny.truth())
    assert tiny.source_table("set_aside/views").empty


def test_label_observations_finds_what_was_drawn(tiny):
    labels = tiny.through("label_observations").source_table("observations").set_index("study_id")
    assert set(labels.index) == set(tiny.truth().index)
    truth = whole_studies(tiny.truth())[list(DRAWN_OBSERVATIONS)]
    found = labels.loc[truth.index, truth.columns].isin([1, -1])
    assert (found == truth).mean().min() >= 0.95
    assert ((labels.loc[truth.index, "No Finding"] == 1) == ~truth.any(axis=1)).mean() >= 0.9


def test_tag_mesh_counts_a_disease_only_where_it_was_drawn(tiny):
    mesh = tiny.through("tag_mesh").source_table("mesh").set_index("study_id")["mesh"]
    truth = whole_studies(tiny.truth())
    tagged = mesh[truth.index].map(lambda terms: "Pneumothorax" in terms)
    assert tagged.any()
    assert not (tagged & ~truth["Pneumothorax"]).any()

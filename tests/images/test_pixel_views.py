from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import Limit
from cxrgen.images.schemas import FRONTAL, LATERAL
from cxrgen.images.view_decision import _weigh_pairs, decide_views
from cxrgen.sources.archives import unpack
from cxrgen.sources.iu import parse_collection
from cxrgen.sources.phantom.collection import TRUTH, draw_collection


@pytest.fixture(scope="module")
def phantom(tmp_path_factory):
    """Films with their true view."""
    folder = tmp_path_factory.mktemp("phantom")
    draw_collection(folder / "r", folder / "i", folder / "truth", studies=60, size=64, seed=3)
    films = parse_collection(folder / "r", folder / "i").films
    frontal = films["image_id"].isin(TRUTH.read(folder / "truth")["frontal_images"].explode())
    return films.assign(view=np.where(frontal, FRONTAL, LATERAL))


@pytest.fixture(scope="module")
def real(real_data, tmp_path_factory):
    """Films with their view according to the Kaggle edition."""
    folder, data = tmp_path_factory.mktemp("iu"), real_data / "iu-xray"
    unpack(data / "NLMCXR_reports.tgz", folder / "r")
    unpack(data / "images-224.tgz", folder / "i")
    films = parse_collection(folder / "r", folder / "i").films
    listed = decide_views(films, data / "indiana_projections.csv", threads=2)
    assert listed.set_aside.empty
    return listed.views


@pytest.fixture(params=["phantom", "real"])
def known(request):
    return request.getfixturevalue(request.param)


def decide(films):
    return decide_views(films.drop(columns="view"), None, threads=2)


def agreement(films):
    found = films["image_id"].map(decide(films).views.set_index("image_id")["view"])
    return (found == films["view"]).mean()


def altered(films, alter, folder):
    """Copies of `films`, each changed by `alter(row number, image)`."""
    paths = [str(folder / f"{row}.png") for row in range(len(films))]
    for row, (source, target) in enumerate(zip(films["path"], paths, strict=True)):
        with Image.open(source) as image:
            alter(row, image).save(target)
    return films.assign(path=paths)


def assert_refused(films, cause=""):
    with pytest.raises(CxrgenError, match=f"{cause}.*views file.*sources.NAME.views"):
        decide(films)


def test_pixels_give_the_known_views(known):
    assert agreement(known) >= 0.99


def test_films_need_not_come_in_pairs(phantom):
    assert agreement(phantom.assign(study_id=phantom["image_id"])) == 1


def test_size_shape_and_mirroring_do_not_matter(phantom, tmp_path):
    def alter(row, image):
        return (ImageOps.mirror(image) if row % 3 else image).resize((100, 80 + row)).convert("RGB")

    assert agreement(altered(phantom, alter, tmp_path)) == 1


def test_unreadable_and_blank_films_are_set_aside(phantom, tmp_path):
    films = phantom.copy()
    films.loc[[4, 9], "path"] = [str(tmp_path / "cut.png"), str(tmp_path / "blank.png")]
    (tmp_path / "cut.png").write_bytes(Path(phantom["path"][4]).read_bytes()[:500])
    Image.new("L", (64, 64), 90).save(tmp_path / "blank.png")
    decided = decide(films)
    assert decided.views.to_dict("list") == phantom.drop([4, 9]).assign(decoded=True).to_dict(
        "list"
    )
    assert decided.set_aside["file"].tolist() == films["path"][[4, 9]].tolist()
    reasons = decided.set_aside["reason"].str.split(":").str[0]
    assert reasons.tolist() == ["unreadable image", "blank image"]


def test_too_many_broken_films_stop_the_run_before_the_pixels_are_judged(phantom):
    films = phantom.assign(path=phantom["path"].mask(phantom.index % 4 == 0, "absent.png"))
    with pytest.raises(CxrgenError, match=r"absent\.png of study CXR1 .* raise the\.limit from"):
        decide_views(films, None, 2, Limit(0.2, "the.limit"))


def test_pixels_fill_in_missing_views_and_overrule_no_given_one(phantom, monkeypatch):
    monkeypatch.setattr("cxrgen.images.view_decision.EXAMPLE_STUDIES", 30)
    given = phantom["view"].mask(phantom["study_id"] == "CXR60", "")
    given[[0, 1]] = given[[1, 0]].to_numpy()
    views = decide(phantom.assign(given_view=given)).views
    assert views["view"].tolist() == given.mask(given == "", phantom["view"]).tolist()
    assert views[views["decoded"]]["study_id"].nunique() == 31


def test_manifest_whose_pixels_do_not_tell_is_asked_for_its_view_column(phantom):
    with pytest.raises(CxrgenError, match=r"column `view` of films\.csv.* 4 films.* study CXR1"):
        decide_views(phantom[:4], None, 1, manifest="films.csv")


def test_close_call_is_set_aside(phantom, monkeypatch):
    probabilities = np.resize([0.95, 0.55, 0.45, 0.05], len(phantom))
    monkeypatch.setattr(
        "cxrgen.images.view_decision.frontal_probabilities", lambda *_: probabilities
    )
    decided = decide(phantom)
    assert decided.views["view"][:2].tolist() == [FRONTAL, LATERAL]
    assert decided.set_aside["file"][:2].tolist() == phantom["path"][1:3].tolist()
    assert set(decided.set_aside["reason"]) == {"view is unclear"}


def test_other_film_of_a_pair_settles_a_close_call_but_not_a_clear_one():
    log_odds = np.array([0.5, 8, 7, 8, 0.5, 0.5, 8, 8])
    weighed = _weigh_pairs(log_odds, np.array(list("aabbcddd")))
    # P(frontal) : P(lateral), summed over both views of the other film, at odds of 20 for a mix.
    other = np.exp(8)
    assert weighed[0] == pytest.approx(np.log(np.exp(0.5) * (other + 20) / (20 * other + 1)))
    assert (weighed[:4] > 0).tolist() == [False, True, True, True]
    assert weighed[4:].tolist() == log_odds[4:].tolist()


@pytest.mark.parametrize("view", [FRONTAL, LATERAL])
@pytest.mark.parametrize("per_study", [1, 2])
def test_one_view_only_is_refused(known, view, per_study):
    films = known[known["view"] == view][:600]
    assert_refused(films.assign(study_id=(np.arange(len(films)) // per_study).astype(str)))


@pytest.mark.parametrize("count", [1, 30])
def test_too_few_films_are_refused(known, count):
    assert_refused(known[:count], f"there are {count} readable films")


def test_refusal_shows_why_films_were_left_out(phantom):
    assert_refused(phantom.assign(path="absent.png"), "absent.png: unreadable image: No such file")


def noise(row, image):
    return Image.fromarray(np.random.default_rng(row).integers(0, 256, image.size, dtype=np.uint8))


NOT_LATERAL = {
    "noise": noise,
    "negative": lambda _, image: ImageOps.invert(image),
    "sideways": lambda _, image: image.rotate(90),
}


def test_collection_without_chests_is_refused(known, tmp_path):
    assert_refused(altered(known[:120], noise, tmp_path))


@pytest.mark.parametrize("alteration", ["negative", "sideways"])
def test_films_are_set_upright_before_their_views_are_decided(known, alteration, tmp_path):
    assert agreement(altered(known[:120], NOT_LATERAL[alteration], tmp_path)) >= 0.98


@pytest.mark.parametrize("alter", NOT_LATERAL.values(), ids=NOT_LATERAL)
def test_odd_half_of_a_frontal_collection_is_not_taken_for_lateral(known, alter, tmp_path):
    def alter_half(row, image):
        return alter(row, image) if row % 2 else image

    assert_refused(altered(known[known["view"] == FRONTAL][:120], alter_half, tmp_path))

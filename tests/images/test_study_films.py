import io
import itertools
import tarfile
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from cxrgen.errors import CxrgenError
from cxrgen.images.image_names import image_key
from cxrgen.images.radiographs import squash
from cxrgen.images.study_films import read_study, read_views
from cxrgen.images.views.pixel_views import THUMBNAIL_SIZE, frontal_scores
from cxrgen.images.views.views_file import read_views_file
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import sample_findings


def draw(folder, seed, **names):
    """Films of one phantom. A name's value is its true view."""
    rng = np.random.default_rng(seed)
    findings = sample_findings(rng)
    anatomy = sample_anatomy(findings, rng)
    for name, view in names.items():
        film = (draw_frontal if view == "frontal" else draw_lateral)(findings, anatomy, 96, rng)
        Image.fromarray(film).save(folder / name, "PNG")
    return [folder / name for name in names]


@given(st.integers(0, 10**6), st.permutations("ab"))
def test_frontal_film_is_found_in_either_order_under_any_name(tmp_path_factory, seed, names):
    views = dict(zip(names, ("frontal", "lateral"), strict=True))
    frontal, lateral = draw(tmp_path_factory.getbasetemp(), seed, **views)
    for films in (read_study(frontal, lateral), read_study(lateral, frontal)):
        assert (films.frontal, films.lateral) == (frontal, lateral)


@pytest.mark.parametrize(
    ("given_views", "chosen", "warning"),
    [
        ({"b": "frontal", "a": "lateral"}, "ba", None),
        ({"b": "lateral", "a": "frontal"}, "ab", "wrong way round: a looks lateral and b looks"),
        ({"a": "frontal", "b": ""}, "ab", "wrong way round"),
        ({"a": "", "b": "lateral"}, "ab", "wrong way round"),
        ({"b": "", "d": "lateral"}, "bd", "same view: both are frontal"),
        ({"a": "frontal", "c": "lateral"}, "ac", "same view: both are lateral"),
        ({"a": ""}, "aa", "a stands for both views, and looks lateral"),
        ({"a": "lateral"}, "aa", "a stands for both views"),
        ({"d": "frontal", "b": "frontal"}, "bb", "b stands for both views"),
        (dict.fromkeys("dcba", ""), "ba", "leaves out c, d"),
        ({"d": "frontal", "b": "", "c": ""}, "dc", "leaves out b"),
        ({"a": "", "b": "", "c": "lateral"}, "bc", "leaves out a"),
    ],
)
def test_given_views_overrule_the_pixels_and_names_break_ties(
    tmp_path, given_views, chosen, warning
):
    draw(tmp_path, 0, a="lateral", b="frontal", c="lateral", d="frontal")
    films = read_views({tmp_path / name: view for name, view in given_views.items()})
    assert films.frontal.name + films.lateral.name == chosen
    assert warning in films.warnings[0] if warning else not films.warnings


def test_two_copies_of_a_film_give_a_warning_and_one_order(tmp_path):
    films = [*draw(tmp_path, 0, a="frontal"), *draw(tmp_path, 0, b="frontal")]
    assert read_study(*films) == read_study(*films[::-1])
    assert "same view" in read_study(*films).warnings[0]


@pytest.mark.parametrize("change", [ImageOps.invert, lambda film: film.rotate(90)])
def test_films_that_are_turned_or_inverted_keep_their_views_and_are_named(tmp_path, change):
    lateral, frontal = draw(tmp_path, 0, a="lateral", b="frontal")
    for path in (frontal, lateral):
        change(Image.open(path)).save(path, "PNG")
    films = read_study(lateral, frontal)
    assert (films.frontal, films.lateral) == (frontal, lateral)
    assert [warning[:7] for warning in films.warnings] == ["b looks", "a looks"]


def test_picture_that_is_left_out_does_not_refuse_its_study(tmp_path):
    (frontal,) = draw(tmp_path, 0, a="frontal")
    Image.new("L", (9, 9), 7).save(tmp_path / "z.png")
    films = read_views({frontal: "frontal", tmp_path / "z.png": "frontal"})
    assert "leaves out z.png" in films.warnings[-1]


def test_blank_film_is_refused(tmp_path):
    Image.new("L", (9, 9), 7).save(tmp_path / "a.png")
    with pytest.raises(CxrgenError, match=r"a\.png.*blank"):
        read_study(tmp_path / "a.png")


def test_real_pairs_are_ordered_as_the_public_labels_say(real_data):
    views = read_views_file(real_data / "iu-xray/indiana_projections.csv")
    studies = defaultdict(list)
    with tarfile.open(real_data / "iu-xray/images-224.tgz", "r|gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            film = Image.open(io.BytesIO(archive.extractfile(member).read())).convert("L")
            key = image_key(member.name)
            studies[key.partition("_")[0]].append((views[key], squash(film, THUMBNAIL_SIZE)))
    pairs = [dict(films) for films in studies.values() if len(films) == len(dict(films)) == 2]
    thumbnails = itertools.chain(*((pair["frontal"], pair["lateral"]) for pair in pairs))
    frontal, lateral = frontal_scores(np.stack(list(thumbnails))).reshape(-1, 2).T
    print(f"{(frontal > lateral).sum()} of {len(pairs)} pairs are in the right order")
    assert len(pairs) > 3000
    assert (frontal > lateral).mean() >= 0.995

import tarfile
from collections import defaultdict

import numpy as np
import pictures
import pytest
from dicoms import write_dicom
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from cxrgen.errors import CxrgenError
from cxrgen.images.correction import UNCHANGED
from cxrgen.images.image_names import image_key
from cxrgen.images.screening.recognizer import POSES
from cxrgen.images.study_films import read_study, read_views
from cxrgen.images.view_names import read_views_file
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
        ({"b": "lateral", "a": "frontal"}, "ba", "b was given as lateral, but is frontal"),
        ({"a": "frontal", "b": ""}, "ba", "a was given as frontal, but is lateral"),
        ({"a": "", "b": "lateral"}, "ba", "b was given as lateral"),
        ({"b": "lateral"}, "bb", "b was given as lateral"),
        ({"b": "", "d": ""}, "bb", "leaves out d"),
        ({"b": "lateral", "d": "frontal"}, "dd", "leaves out b"),
        ({"d": "frontal", "b": "frontal"}, "bb", "b stands for both views"),
        (dict.fromkeys("dcba", ""), "ba", "leaves out c, d"),
        ({"d": "frontal", "b": "", "c": ""}, "dc", "leaves out b"),
        ({"a": "", "b": "", "c": "lateral"}, "bc", "leaves out a"),
    ],
)
def test_pixels_overrule_given_views_and_names_break_ties(tmp_path, given_views, chosen, warning):
    draw(tmp_path, 0, a="lateral", b="frontal", c="lateral", d="frontal")
    films = read_views({tmp_path / name: view for name, view in given_views.items()})
    assert films.frontal.name + films.lateral.name == chosen
    assert warning in " ".join(films.warnings) if warning else not films.warnings


@pytest.mark.parametrize(
    ("given_views", "forced"),
    [
        ({"a": ""}, "aa"),
        ({"a": "frontal"}, "aa"),
        ({"a": "lateral"}, "aa"),
        ({"a": "", "c": ""}, "ac"),
        ({"a": "lateral", "c": "frontal"}, "ca"),
    ],
)
def test_study_without_a_frontal_film_is_refused_unless_forced(tmp_path, given_views, forced):
    draw(tmp_path, 0, a="lateral", c="lateral")
    views = {tmp_path / name: view for name, view in given_views.items()}
    with pytest.raises(CxrgenError, match=r"needs a frontal one.*--force"):
        read_views(views)
    films = read_views(views, force=True)
    assert films.frontal.name + films.lateral.name == forced
    assert "would be refused: it is a lateral film" in films.warnings[0]


def alter(path, change):
    """Not square, and with bars, so that the order of turning, cutting and squashing shows."""
    film = ImageOps.expand(Image.open(path).resize((90, 110)), (13, 0))
    change.apply(film).save(altered := path.with_name(f"{path.name}-{hash(change)}"), "PNG")
    return altered


@pytest.mark.parametrize("size", [None, 40])
@pytest.mark.parametrize(
    "change",
    [pose._replace(mirror=mirror) for pose in POSES[1:] for mirror in {False, bool(pose.turns)}],
    ids=str,
)
def test_altered_study_has_the_pixels_of_the_upright_one(tmp_path, change, size):
    paths = draw(tmp_path, 0, a="lateral", b="frontal")
    upright = read_study(*(alter(path, UNCHANGED) for path in paths))
    films = read_study(*(alter(path, change) for path in paths), size=size)
    for side in (40, 24):
        np.testing.assert_array_equal(films.pixels(side), upright.pixels(side))
    assert upright.warnings == ()
    assert [f"was {films.corrections[0]}," in note for note in films.warnings] == [True, True]


def test_lateral_film_that_faces_the_other_way_is_turned_only_with_its_frontal_one(tmp_path):
    films = [pictures.phantom(2), pictures.phantom(2, "lateral")[:, ::-1]]
    upright, turned = ([tmp_path / f"{name}{n}.png" for n in (0, 1)] for name in "ab")
    for film, upright_file, turned_file in zip(films, upright, turned, strict=True):
        Image.fromarray(film).save(upright_file)
        Image.fromarray(np.rot90(film, 2)).save(turned_file)
    np.testing.assert_array_equal(read_study(*turned).pixels(24), read_study(*upright).pixels(24))
    with pytest.raises(CxrgenError, match=f"{turned[1].name} is refused"):
        read_study(upright[0], turned[1])


def test_films_of_two_patients_are_refused_unless_forced(tmp_path):
    paths = [
        write_dicom(path, np.asarray(Image.open(path)), 8, PatientID=f"id-{path.name}")
        for path in draw(tmp_path, 0, a="lateral", b="frontal")
    ]
    with pytest.raises(CxrgenError, match="a and b have different DICOM PatientIDs") as refusal:
        read_study(*paths)
    assert "id-" not in str(refusal.value)
    assert "PatientIDs" in read_study(*paths, force=True).warnings[0]


def test_picture_that_is_left_out_does_not_refuse_its_study(tmp_path):
    (frontal,) = draw(tmp_path, 0, a="frontal")
    Image.new("L", (9, 9), 7).save(tmp_path / "0.png")
    films = read_views({frontal: "frontal", tmp_path / "0.png": "frontal"})
    assert "leaves out 0.png" in films.warnings[-1]


def test_blank_film_is_refused(tmp_path):
    Image.new("L", (9, 9), 7).save(tmp_path / "a.png")
    with pytest.raises(CxrgenError, match=r"a\.png.*blank"):
        read_study(tmp_path / "a.png")


def test_real_pairs_are_ordered_as_the_public_labels_say(real_data, tmp_path):
    views = read_views_file(real_data / "iu-xray/indiana_projections.csv")
    studies = defaultdict(dict)
    with tarfile.open(real_data / "iu-xray/images-224.tgz", "r|gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            key = image_key(member.name)
            if (number := int(key.partition("_")[0])) % 8 == 0:
                (tmp_path / key).write_bytes(archive.extractfile(member).read())
                studies[number][views[key]] = tmp_path / key
    pairs = [pair for pair in studies.values() if len(pair) == 2]
    right = [read_study(*pair.values(), force=True).frontal == pair["frontal"] for pair in pairs]
    assert len(pairs) > 400
    assert np.mean(right) >= 0.995

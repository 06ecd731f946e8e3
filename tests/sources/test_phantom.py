from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.sources.iu import parse_collection
from cxrgen.sources.phantom import collection
from cxrgen.sources.phantom.collection import TRUTH, draw_collection
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import (
    DRAWN_OBSERVATIONS,
    SIDES,
    DrawnFindings,
    sample_findings,
    write_report,
)
from cxrgen.text.sentences import split_sentences

# Each is both a field of Findings and the word that reports use.
KEYWORDS = ("effusion", "opacity", "nodule", "tube", "pneumothorax")
ANY_FINDINGS = st.builds(
    DrawnFindings, st.booleans(), **dict.fromkeys(KEYWORDS, st.sampled_from([None, *SIDES]))
)


def draw(folder, studies, size=16, seed=0):
    paths = folder / "reports", folder / "images", folder / "truth.parquet"
    draw_collection(*paths, studies=studies, size=size, seed=seed)
    return parse_collection(*paths[:2]), TRUTH.read(paths[2])


def film(findings, draw_view):
    rng = np.random.default_rng(0)
    return draw_view(findings, sample_anatomy(findings, rng), 64, rng).astype(int)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("phantom"), 300)


def test_real_reader_finds_every_study_and_film(drawn):
    parsed, truth = drawn
    assert parsed.studies["study_id"].tolist() == truth["study_id"].tolist()
    assert set(parsed.set_aside["reason"]) <= {"no findings section"}
    named = [*truth["frontal_images"].explode(), *truth["lateral_images"].explode().dropna()]
    assert sorted(parsed.films["image_id"]) == sorted(named)


def test_id_does_not_give_the_view_away(drawn):
    assert 0.4 < drawn[1]["frontal_images"].explode().str.endswith("-1001").mean() < 0.6


def test_a_few_studies_have_each_fault_of_real_collections(drawn):
    parsed, truth = drawn
    sentences = parsed.studies["findings"].map(split_sentences).map(len).to_numpy()
    films = parsed.films.groupby("study_id", sort=False).size().to_numpy()
    for quirk, shown in {
        collection.ONE_FILM: films == 1,
        collection.THIRD_FILM: films == 3,
        collection.NO_FINDINGS: sentences == 0,
        collection.TWO_SENTENCES: sentences == 2,
    }.items():
        assert 0 < shown.mean() < 0.04
        assert (shown == (truth["quirk"] == quirk)).all()


def test_findings_are_independent_and_a_third_of_studies_are_normal():
    rng = np.random.default_rng(0)
    studies = [sample_findings(rng).observations for _ in range(4000)]
    present = np.array([[name in study for name in DRAWN_OBSERVATIONS] for study in studies])
    assert set(DRAWN_OBSERVATIONS) < set(OBSERVATIONS)
    np.testing.assert_allclose(present.mean(axis=0), 0.17, atol=0.025)
    np.testing.assert_allclose(np.corrcoef(present.T), np.eye(present.shape[1]), atol=0.06)
    assert (~present.any(axis=1)).mean() == pytest.approx(0.35, abs=0.03)


@given(ANY_FINDINGS, st.integers(0, 1000))
def test_report_states_each_finding_once_with_its_side(findings, seed):
    sentences = write_report(findings, np.random.default_rng(seed)).sentences
    assert 4 <= len(sentences) <= 7
    affirmed = [words for text in sentences if "no" not in (words := text.lower()[:-1].split())]
    for keyword in KEYWORDS:
        sides = [set(words) & set(SIDES) for words in affirmed if keyword in words]
        side = getattr(findings, keyword)
        assert sides == ([{side}] if side else [])


@pytest.mark.parametrize("finding", KEYWORDS)
@pytest.mark.parametrize(("side", "half"), [("right", np.s_[:, :32]), ("left", np.s_[:, 32:])])
def test_finding_is_bold_and_on_the_patients_side(finding, side, half):
    abnormal = replace(DrawnFindings(), **{finding: side})
    changed = abs(film(abnormal, draw_frontal) - film(DrawnFindings(), draw_frontal)) > 45
    assert changed[half].sum() > max(40, 0.95 * changed.sum())
    assert (abs(film(abnormal, draw_lateral) - film(DrawnFindings(), draw_lateral)) > 45).sum() > 40


@pytest.mark.parametrize("draw_view", [draw_frontal, draw_lateral])
def test_large_heart_covers_more_lung(draw_view):
    brightened = (
        film(DrawnFindings(large_heart=True), draw_view) - film(DrawnFindings(), draw_view) > 45
    )
    assert brightened.sum() > 100


def test_seed_alone_decides_the_collection(tmp_path):
    def files(name, seed):
        draw(tmp_path / name, 4, seed=seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    assert files("first", 1) == files("again", 1) != files("other", 2)


def test_smaller_collection_replaces_a_larger_one_and_keeps_its_reports(tmp_path):
    larger, _ = draw(tmp_path, 6)
    smaller, _ = draw(tmp_path, 3, size=24)
    assert smaller.studies.equals(larger.studies[:3])
    assert len(list((tmp_path / "images").iterdir())) == len(smaller.films)

import logging
import runpy
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stages import made_up_samples

from cxrgen import bundle
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.text.settings import TemplateSettings
from cxrgen.text.template_file import TEMPLATES, group_variants, read_templates, write_variants
from cxrgen.text.templates import mine_templates
from cxrgen.text.vocabulary import Vocabulary

LABELER = Labeler()


def labels(sentence):
    return tuple(LABELER.label(sentence).values())


def mine(texts, min_reports=1, min_count=1, labels_of=labels):
    vocabulary = Vocabulary.fit(texts, min_count)
    return mine_templates(texts, vocabulary, labels_of, TemplateSettings(min_reports=min_reports))


def test_variants_are_grouped_and_counted_by_report_with_the_commonest_first():
    texts = [
        "Straight ribs. The ribs are straight. Straight ribs. Kite seen.",
        "THE RIBS ARE STRAIGHT.",
        "The rib is straight. There are kites.",
        "Bent ribs. Bent ribs.",
    ]
    assert mine(texts, min_reports=2).to_numpy().tolist() == [
        [0, "The ribs are straight.", 2, 3],
        [0, "Straight ribs.", 1, 3],
        [0, "The rib is straight.", 1, 3],
        [1, "Kite seen.", 1, 2],
        [1, "There are kites.", 1, 2],
    ]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Kite seen.", "No kite seen."],
        ["Left kite.", "Right kite."],
        ["Edema, no pneumonia.", "Pneumonia, no edema."],
    ],
    ids=["negation", "side", "the same words with other labels"],
)
def test_sentences_that_say_different_things_are_different_templates(sentences):
    assert sorted(group_variants(mine(sentences))) == [[sentence] for sentence in sentences]


WORDS = st.lists(st.sampled_from(["no", "edema", "pneumonia", "or", "is", ","]), max_size=4)


@given(st.lists(WORDS.map(lambda words: " ".join([*words, "edema."])), min_size=1, max_size=8))
def test_a_group_has_one_set_of_labels_and_a_model_can_tell_every_variant_apart(sentences):
    texts = [*sentences, "Kite."]
    groups, vocabulary = group_variants(mine(texts)), Vocabulary.fit(texts, 1)
    assert all(len(set(map(labels, group))) == 1 for group in groups)
    variants = [vocabulary.encode(sentence) for group in groups for sentence in group]
    assert len(set(map(str, variants))) == len(variants)
    assert all(variant in map(vocabulary.encode, texts) for variant in variants)


def test_sentence_with_a_rare_word_is_no_template():
    texts = ["Red kite.", "Blue kite.", "Kite.", "Kite."]
    assert group_variants(mine(texts, min_count=2)) == [["Kite."]]


def test_no_template_is_an_error_that_gives_the_highest_count():
    with pytest.raises(CxrgenError, match=r"commonest is in 2\..*templates\.min_reports"):
        mine(["Kite.", "Kites.", "Rib."], min_reports=3)


@pytest.mark.parametrize("count", [0, 12])
def test_stored_templates_keep_their_order(tmp_path, count):
    templates = [[f"Z {-number}.", f"A {number}."] for number in range(count)]
    write_variants(templates, tmp_path / "templates.parquet")
    assert read_templates(tmp_path / "templates.parquet") == templates


def test_job_mines_the_training_split_alone(tmp_path, monkeypatch):
    logger = logging.getLogger("cxrgen")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(logger, name, getattr(logger, name))
    texts = ["Kite.", "Kite. Rib.", "Rib. Kites.", "Rib. Kites."]
    files = SimpleNamespace(samples=tmp_path / "samples", vocabulary=tmp_path / "vocabulary")
    samples = made_up_samples(["train", "train", "val", "test"]).assign(findings=texts)
    SAMPLES.write(samples, files.samples)
    Vocabulary.fit(texts, 1).write(files.vocabulary)
    snakemake = SimpleNamespace(
        input=files,
        output=[tmp_path / "templates"],
        log=[str(tmp_path / "log")],
        params=SimpleNamespace(settings={"min_reports": 2}),
    )
    runpy.run_path(bundle.ROOT / "workflow/scripts/mine_templates.py", {"snakemake": snakemake})
    logger.handlers[0].close()
    assert TEMPLATES.read(tmp_path / "templates").to_numpy().tolist() == [[0, "Kite.", 2, 2]]

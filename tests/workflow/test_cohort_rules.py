from collections import Counter

import numpy as np
import pytest

from cxrgen.text.sentences import split_words

pytestmark = pytest.mark.xdist_group("workflow")


def test_select_studies_accounts_for_every_study(tiny):
    selected = tiny.through("select_studies").cohort_table("selected")
    excluded, funnel = tiny.cohort_table("excluded"), tiny.cohort_table("funnel")
    assert sorted([*selected["study_id"], *excluded["study_id"]]) == sorted(tiny.truth().index)
    assert list(funnel["remaining"]) == list(80 - funnel["removed"].cumsum())
    assert funnel["remaining"].iloc[-1] == len(selected)


def test_select_studies_removes_each_drawn_fault_under_its_own_condition(tiny):
    steps = tiny.through("select_studies").cohort_table("excluded").set_index("study_id")["step"]
    conditions = {
        "one film": "frontal and lateral film",
        "no findings section": "findings section",
        "two sentences": "at least 3 sentences",
    }
    expected = tiny.truth()["quirk"].map(conditions).dropna().to_dict()
    assert expected
    assert steps[steps.isin(conditions.values())].to_dict() == expected


def test_select_studies_thins_the_normals_to_the_share_asked_for(tiny):
    selected = tiny.through("select_studies").cohort_table("selected")
    assert 0.2 < selected["No Finding"].mean() < 0.25


def test_split_studies_deals_seven_one_two_with_no_patient_in_two(tiny):
    samples = tiny.through("split_studies").cohort_table("samples")
    shares = samples["split"].value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"train": 0.7, "val": 0.1, "test": 0.2}, abs=0.06)
    assert samples.groupby("patient_id")["split"].nunique().max() == 1
    assert set(samples["study_id"]) == set(tiny.cohort_table("selected")["study_id"])


def test_split_studies_counts_mesh_terms_on_the_training_split(tiny):
    terms = tiny.through("split_studies").cohort_table("mesh_terms").set_index("term")["count"]
    counts = Counter(term for mesh in tiny.split("train")["mesh"] for term in mesh)
    threshold = 5 * len(tiny.split("train")) / len(tiny.cohort_table("samples"))
    assert terms.to_dict() == {term: n for term, n in counts.items() if n >= threshold}


def test_build_vocabulary_keeps_the_common_words_of_the_training_split_alone(tiny):
    tokens = list(tiny.through("build_vocabulary").cohort_table("vocabulary")["token"])

    def common_words(texts):
        counts = Counter(word for text in texts for words in split_words(text) for word in words)
        return {word for word, count in counts.items() if count >= 3}

    assert tokens[:3] == ["<bos>", "<eos>", "<unk>"]
    assert set(tokens[3:]) == common_words(tiny.split("train")["findings"])
    assert set(tokens[3:]) < common_words(tiny.cohort_table("samples")["findings"])


def test_train_word2vec_gives_each_token_its_own_vector_of_the_generators_size(tiny):
    embeddings = tiny.through("train_word2vec").cohort_table("embeddings")
    assert list(embeddings["token"]) == list(tiny.cohort_table("vocabulary")["token"])
    vectors = np.stack(embeddings["vector"])
    assert np.unique(vectors, axis=0).shape == (len(embeddings), 16)


def test_mine_templates_groups_common_sentences_and_counts_training_reports_alone(tiny):
    templates = tiny.through("mine_templates").cohort_table("templates")
    findings = tiny.split("train")["findings"]
    assert templates.groupby("template").size().max() > 1
    for _, variants in templates.groupby("template"):
        holding = sum(
            any(sentence in text for sentence in variants["sentence"]) for text in findings
        )
        assert set(variants["template_reports"]) == {holding}
        assert holding >= 30

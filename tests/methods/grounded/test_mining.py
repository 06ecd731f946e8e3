"""The phrasebook goes into the model folder, so it must hold nothing of any one patient."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.writing.mining import mine_phrasebook

HEART, LUNGS, BONES = "Heart size looks normal.", "Both lungs look clear.", "The ribs look intact."
SENTENCES = [HEART, LUNGS, BONES, "There is a small left pleural effusion.", "There is scoliosis."]


def test_wording_that_one_patient_has_in_many_reports_is_not_kept():
    common = [f"{HEART} {LUNGS}"] * 3
    copied = [f"{LUNGS} {HEART} {BONES} There is scoliosis."] * 5
    patients = [*"abc", *"ddddd"]
    phrasebook, _ = mine_phrasebook([*common, *copied], GroundedSettings(), patients)
    assert set(phrasebook.denies) == {HEART, LUNGS}
    assert phrasebook.outlines == [(HEART, LUNGS)]
    words = {word for ngram, _ in phrasebook.references.uses for word in ngram.split()}
    assert "heart" in words
    assert words.isdisjoint({"ribs", "scoliosis"})


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from("abcdefghij"), st.sets(st.sampled_from(SENTENCES), min_size=1)),
        min_size=1,
        max_size=30,
    )
)
def test_group_and_each_of_its_phrases_are_shared_by_three_patients(studies):
    patients = np.array([patient for patient, _ in studies])
    reports = [" ".join(sorted(sentences)) for _, sentences in studies]
    phrasebook, group_of = mine_phrasebook(reports, GroundedSettings(), list(patients))
    references = phrasebook.references
    stored = (references.groups.used + references.groups.weights).toarray()
    for group in set(group_of):
        assert len(set(patients[group_of == group])) >= min(3, len(set(patients)))
        for row in np.flatnonzero(stored[:, group]):
            phrase = references.uses[row][0].strip()
            uses = [phrase in report.lower().replace(".", " .") for report in reports]
            assert len(set(patients[(group_of == group) & uses])) >= 3

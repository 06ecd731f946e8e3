import pytest
from plans import systems

from cxrgen.errors import CxrgenError
from cxrgen.models.settings import Decoding

TUNED = {"method": "tuned-vlm", "model": "lab/model"}
REINFORCED = {"method": "reinforced-vlm", "base": "tuned"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (TUNED | {"processes": 3}, "3 processes cannot share"),
        (TUNED | {"dtype": "float16"}, "dtype"),
        (REINFORCED | {"base": "no-arl"}, "cannot be the base"),
        (REINFORCED | {"reward": "finding"}, "no reward is called 'finding'"),
        (REINFORCED | {"fluency_weight": 0}, "does not read fluency_weight"),
        ({"base": "tuned"}, "cannot be the base"),
    ],
)
def test_an_entry_that_cannot_work_is_refused_before_any_job(entry, message):
    with pytest.raises(CxrgenError, match=message):
        systems(systems={"tuned": TUNED, "mine": entry})


def test_it_follows_the_cohort_s_task_but_not_its_image_size():
    cohorts = {"demo": {"context": ["indication"], "target": "impression"}}
    tuned = systems(systems={"tuned": TUNED}, cohorts=cohorts)["tuned"]
    assert (tuned.needs.image_size, tuned.needs.context) == (512, True)
    assert "impression" in tuned.settings.template


def test_decoding_is_the_cohort_s_and_no_part_of_what_is_trained():
    entries = {"tuned": TUNED, "mine": REINFORCED}
    greedy = systems(systems=entries)
    searched = systems(systems=entries, cohorts={"demo": {"decoding": {"beam": 3}}})
    assert [link.needs.decoding for link in searched["mine"].chain] == [None, Decoding(beam=3)]
    for name in entries:
        assert searched[name].as_parameter() == greedy[name].as_parameter()

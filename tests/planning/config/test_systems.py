"""A system's settings: its entry over the cohort's, and the cohort's overrides over both."""

import subprocess
import sys

from plans import systems


def test_entry_overlays_the_cohort_and_an_override_overlays_the_entry():
    cohort = {
        "generator": {"size": 1, "max_words": 1, "max_sentences": 1},
        "overrides": {"lrcn": {"generator": {"size": 3}}},
    }
    configured = systems(
        systems={"lrcn": {"generator": {"size": 2, "max_words": 2}}}, cohorts={"demo": cohort}
    )
    lrcn, other = (configured[name].settings.generator for name in ("lrcn", "att2in"))
    assert (lrcn.size, lrcn.max_words, lrcn.max_sentences) == (3, 2, 1)
    assert (other.size, other.max_words) == (1, 1)


def test_two_grounded_systems_share_a_cohort_and_what_neither_sets():
    strict = {"strict": {"method": "grounded", "strictness": 2}}
    configured = systems(systems=strict, cohorts={"demo": {"grounded": {"max_edits": 7}}})
    pairs = [
        (configured[name].settings.strictness, configured[name].settings.max_edits)
        for name in ("grounded", "strict")
    ]
    assert pairs == [(1.1, 7), (2, 7)]


def test_cohorts_section_is_no_setting_of_a_system_that_does_not_read_it():
    def changed(**cohort):
        before, after = systems(), systems(cohorts={"demo": cohort})
        return {
            name
            for name in ("no-arl", "full-arl", "lrcn", "nlgr-ccr", "constant", "nearest")
            if before[name].as_parameter() != after[name].as_parameter()
        }

    assert changed(mlc={"dropout": 0.5}) == {"no-arl"}
    assert changed(discriminators={"max_epochs": 9}) == {"full-arl"}
    assert changed(nearest_backbone={"name": "resnet18", "frozen": True}) == {"nearest"}


def test_what_a_system_is_compared_with_is_none_of_its_settings():
    before, after = (
        systems(systems={"full-arl": {"against": rivals}}) for rivals in ([], ["lrcn"])
    )
    assert before["full-arl"].as_parameter() == after["full-arl"].as_parameter()


def test_every_method_is_planned_without_torch():
    code = """
import sys
from cxrgen.methods.table import METHODS
assert all(line.load()().Settings for line in METHODS.values())
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)

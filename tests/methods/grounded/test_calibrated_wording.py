from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.labels.contradictions import contradictions
from cxrgen.labels.findings.finding import SIZES, Finding
from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import Labeler
from cxrgen.methods.grounded.settings import GroundedSettings
from cxrgen.methods.grounded.writing.composer import OrderedComposer
from cxrgen.methods.grounded.writing.mining import mine_phrasebook
from cxrgen.methods.grounded.writing.statements import statements, summed_up

LABELER = Labeler()
REPORTS = [
    "No rib fracture is found. Both lungs appear clear. Heart size looks normal. No effusion.",
    "No acute cardiopulmonary disease. The lungs are well expanded. The bones are intact.",
    "The mediastinum and heart look unremarkable. We see no acute skeletal abnormality.",
]


def composer(reports):
    phrasebook, _ = mine_phrasebook(reports, GroundedSettings(min_reports=1))
    return OrderedComposer(phrasebook, bleu_weight=5, max_edits=3)


COMPOSER = composer(REPORTS)


def report(composer, *findings):
    said = {finding.name: statements()[finding.name].of(finding) for finding in findings}
    return composer.compose(said, np.ones(1) if composer is not COMPOSER else np.full(3, 1 / 3))


def test_every_finding_of_the_lexicon_can_be_stated():
    assert {*statements(), "other"} == set(lexicon().findings)


@pytest.mark.parametrize("name", statements())
def test_statement_is_read_back_with_its_side_size_and_certainty(name):
    has = lexicon().findings[name].has
    sides = [None, "left", "bilateral"] if "side" in has else [None]
    for side, size, hedged in product(sides, [None, *SIZES][: 4 if "size" in has else 1], (0, 1)):
        finding = Finding(name, side, size=size, hedged=bool(hedged))
        assert read_findings(statements()[name].of(finding)).findings == (finding,)


@given(st.dictionaries(st.sampled_from(list(statements())), st.booleans(), max_size=4))
def test_report_states_just_its_findings_and_denies_none_of_them(hedged):
    findings = [Finding(name, hedged=flag) for name, flag in hedged.items()]
    sentences = report(COMPOSER, *findings)
    assert set(read_findings(" ".join(sentences)).findings) == set(findings)
    assert all(read_findings(sentence).denied.isdisjoint(hedged) for sentence in sentences)
    assert contradictions(" ".join(sentences), LABELER) == []


@given(
    st.sets(st.sampled_from(list(statements())), min_size=1), st.sampled_from(list(statements()))
)
def test_sum_of_unnamed_findings_is_read_as_no_finding_and_contradicts_nothing(names, named):
    reading = read_findings(summed_up(names))
    assert (reading.findings, reading.denied) == ((), frozenset())
    assert LABELER.explain(summed_up(names)) == []
    sentences = [*report(COMPOSER, Finding(named, hedged=True)), summed_up(names)]
    assert contradictions(" ".join(sentences), LABELER) == []


def test_report_runs_from_devices_to_bones_with_findings_first_in_each_part():
    findings = map(Finding, ("low_volumes", "tortuous_aorta", "scoliosis", "pacemaker"))
    assert report(composer(REPORTS[:1]), *findings) == [
        "There is a pacemaker.",
        "The aorta is tortuous.",
        "Heart size looks normal.",
        "There are low lung volumes.",
        "Both lungs appear clear.",
        "No effusion.",
        "There is scoliosis.",
    ]


@pytest.mark.parametrize(
    ("sentence", "denied", "spared"),
    [
        ("No acute cardiopulmonary disease.", "vascular_congestion", "tortuous_aorta"),
        ("No acute disease.", "effusion", "degenerative_change"),
        ("No acute abnormality.", "atelectasis", "granuloma"),
        ("The lungs are well expanded.", "low_volumes", "cardiomegaly"),
        ("The bones are intact.", "degenerative_change", "edema"),
        ("We see no acute skeletal abnormality.", "fracture", "scoliosis"),
        ("The mediastinum looks normal.", "tortuous_aorta", "low_volumes"),
    ],
)
@pytest.mark.parametrize("hedged", [False, True])
def test_normal_sentence_gives_way_to_what_it_denies_and_no_more(sentence, denied, spared, hedged):
    writer = composer([sentence])
    assert sentence not in report(writer, Finding(denied, hedged=hedged))
    assert sentence in report(writer, Finding(spared, hedged=hedged))


def test_group_never_has_fewer_reports_than_must_share_a_sentence():
    rare = [f"No effusion. {'Heart size looks normal. ' * count}" for count in range(4)]
    _, group_of = mine_phrasebook([*REPORTS * 5, *rare], GroundedSettings(min_reports=3))
    assert np.bincount(group_of).min() >= 3
    assert len(set(group_of[:3])) == 3

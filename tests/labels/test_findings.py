from pathlib import Path

import pytest
from finding_accuracy import COMMONEST, coded_reports, count_agreement
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.labels.engine.rule_files import read_rule_file
from cxrgen.labels.findings.finding import Reading
from cxrgen.labels.findings.lexicon import FINDING_RULES, Lexicon, lexicon
from cxrgen.labels.findings.reader import read_findings

LINES = Path(__file__).with_name("findings.txt").read_text().splitlines()
CASES = [tuple(map(str.strip, line.split("=>"))) for line in LINES if "=>" in line]
WORDS = (
    "no not , ; : ? / - . or and but with is the in of this may stable increased left right both "
    "upper base small large 3 5 cm heart enlarged effusion opacity nodule calcified aorta tube picc"
)


def written(text):
    return "; ".join(map(str, read_findings(text).findings))


@pytest.mark.parametrize(("report", "expected"), CASES)
def test_report_is_read(report, expected):
    report = report.replace("\\n", "\n")
    assert written(report) == expected
    assert read_findings(report).readable


@pytest.mark.parametrize(
    "text",
    [
        "",
        "nan",
        "I am unable to provide a diagnosis. A radiologist can check for pneumonia.",
        "Cardiomegalia. Edema agudo de pulmón.",
        "Pas de pneumothorax.",
        "This is a frontal chest X-ray.",
    ],
)
def test_an_unreadable_text_has_no_findings_and_is_not_normal(text):
    assert read_findings(text) == Reading((), frozenset(), readable=False)


@pytest.mark.parametrize("report", [report for report, _ in CASES if "\\n" not in report][::3])
def test_letter_case_and_normal_sentences_change_nothing(report):
    assert written(report.upper()) == written(report.lower()) == written(report)
    assert written(f"The trachea is midline. {report} No acute bony lesion.") == written(report)


def test_every_finding_of_the_lexicon_has_a_case():
    names = {finding.split()[0] for _, listed in CASES for finding in listed.split("; ") if finding}
    assert lexicon().findings.keys() == names


def test_a_reading_has_its_sentences_and_what_is_only_denied():
    reading = read_findings("No left effusion or edema. Right effusion. The effusion is small.")
    assert reading.denied == {"edema"}
    assert reading.findings[0].sentences == ("Right effusion.", "The effusion is small.")


def test_a_relation_to_an_unknown_finding_is_refused(tmp_path):
    path = tmp_path / "lexicon.yaml"
    text = (FINDING_RULES / path.name).read_text()
    path.write_text(text.replace("to: [consolidation]", "to: [consolidatoin]"))
    with pytest.raises(CxrgenError, match="no finding: consolidatoin"):
        read_rule_file(path, Lexicon)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join))
def test_any_words_give_findings_with_only_the_details_that_they_can_have(text):
    findings = read_findings(text).findings
    assert len({(finding.name, finding.side) for finding in findings}) == len(findings)
    for finding in findings:
        details = {"side": finding.side, "zone": finding.zones, "size": finding.size}
        assert {name for name in details if details[name]} <= lexicon().findings[finding.name].has


def test_agreement_with_the_coders_of_the_odd_reports(real_data):
    counts = count_agreement(coded_reports(real_data / "iu-xray/NLMCXR_reports.tgz", "odd"))
    assert counts["F1"][:COMMONEST].mean() > 0.89
    assert counts["side right"].sum() / counts["side coded"].sum() > 0.94

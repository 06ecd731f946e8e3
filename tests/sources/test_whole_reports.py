import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.sources.whole_reports import (
    is_whole_report,
    split_whole_report,
    without_header_or_signature,
)

SECTIONS = {
    "findings": "The kite is over the left lung. Heart: small.",
    "impression": "A kite.",
    "indication": "Cough",
    "comparison": "None.",
}
SIGNATURES = [
    "Electronically signed by A. Reader, MD on 1/2/2020 10:30",
    "This report was electronically signed by A. Reader.",
    "Dictated by: A. Reader\nSigned: 1/2/2020",
    "*** END OF REPORT ***",
    "",
]


@given(
    st.sampled_from(["\n", "\n\n", "\r\n", "  "]),
    st.sampled_from([str.upper, str.title]),
    st.sampled_from(["indication", "clinical history", "reason for exam", "clinical information"]),
    st.sampled_from(["impression", "conclusion", "opinion"]),
    st.sampled_from([":", ": ", ":\n"]),
    st.sampled_from(SIGNATURES),
)
def test_layout_changes_no_section(gap, case, indication, impression, colon, signature):
    parts = {
        "exam": "Chest two views",
        indication: SECTIONS["indication"],
        "technique": "PA and lateral views were taken.",
        "comparison": SECTIONS["comparison"],
        "findings": SECTIONS["findings"],
        impression: SECTIONS["impression"],
    }
    text = gap.join([*(f"{case(name)}{colon}{part}" for name, part in parts.items()), signature])
    assert is_whole_report(text)
    assert split_whole_report(text) == SECTIONS


def test_report_on_one_line_is_split():
    text = (
        "EXAM: XR CHEST PA CLINICAL HISTORY: Cough COMPARISON: None. FINDINGS: The kite is over "
        "the left lung. Heart: small. IMPRESSION: A kite. Electronically signed by A. Reader"
    )
    assert split_whole_report(text) == SECTIONS


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("Clear lungs.\nNo kite", "Clear lungs. No kite"),
        ("Clear lungs. Signed by A. Reader", "Clear lungs."),
        ("Clear lungs. Impression: Normal.", "Clear lungs."),
        ("Chest two views\nIMPRESSION: Normal.", ""),
        ("A. Patient, born 1950.\nHISTORY: Cough.\nIMPRESSION: Normal.", ""),
        ("FINDINGS AND IMPRESSION: Normal.", ""),
        ("FINDINGS\nClear lungs.\nIMPRESSION\nNormal.", "Clear lungs."),
        ("LUNGS: Clear.\nHEART: Small.", "LUNGS: Clear. HEART: Small."),
        ("RIGHT: Clear.\nLEFT: Hazy.\nIMPRESSION: Haze.", "RIGHT: Clear. LEFT: Hazy."),
    ],
)
def test_text_under_no_header_is_the_findings_unless_it_is_a_letterhead(text, findings):
    assert split_whole_report(text)["findings"] == findings


@pytest.mark.parametrize(
    "text",
    [
        "LUNGS: Clear. HEART: Small.",
        "Findings: Clear lungs.",
        "Clear in comparison: no change, as reported by the patient.",
        "The impression of a kite is given.",
    ],
)
def test_findings_alone_are_no_whole_report(text):
    assert not is_whole_report(text)


@pytest.mark.parametrize("gap", ["\n", "  "])
def test_report_that_is_not_split_still_loses_its_header_and_signature(gap):
    sections = f"Findings: The lungs are clear.{gap}Impression: Normal."
    header = f"Patient: Ada Quill{gap}MRN: 4077123{gap}Date: 03/04/2021"
    kept = without_header_or_signature(f"{header}{gap}{sections}{gap}Signed by Dr. Reed")
    assert kept == "FINDINGS: The lungs are clear.\nIMPRESSION: Normal."
    assert without_header_or_signature(sections) == sections

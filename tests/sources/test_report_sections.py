import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mimic_trees import wrap

from cxrgen.sources.report_sections import split_sections

SEEN = "The kite is over the left lung."
RULE = "_" * 78


def test_each_section_ends_at_the_next_header():
    headers = ["EXAMINATION", "REASON FOR CHEST FILM", "TECHNIQUE", "COMPARISONS", "FINDINGS"]
    headers += ["CONCLUSION", "RECOMMENDATION(S)", "NOTIFICATION OF FINDINGS"]
    assert split_sections(wrap(*(f"{name}:  Part {n}." for n, name in enumerate(headers)))) == {
        "indication": "Part 1.",
        "comparison": "Part 3.",
        "findings": "Part 4.",
        "impression": "Part 5.",
    }


@pytest.mark.parametrize(
    "header",
    [
        *("FINDINGS: ", "FINDINGS:", "FINDINGS:\n \n ", "FINDINGS\n ", "Findings: ", "FINDINGS : "),
        *("FINDING: ", "FINDNGS: ", "FINDDINGS: ", "FINIDNGS: ", "CHEST FINDINGS: "),
        *("CHEST, TWO VIEWS: ", "PA AND LATERAL (UPRIGHT): ", "PORTABLE CHEST AND ABDOMEN: "),
        *("LEFT RIBS, 3 VIEWS: ", "CHEST X-RAY, AP/LAT: ", "FINDINGS:\n AP CHEST: "),
        *("AP CHEST, 5:30 A.M., ___: ", "AP CHEST AT 5:30 p.m.: ", "FINDINGS, NO COMPARISON: "),
        "PA AND LATERAL CHEST RADIOGRAPHS WITHOUT COMPARISON: ",
    ],
)
def test_findings_are_found_under_each_kind_of_header(header):
    found = split_sections(f" HISTORY: Cough.\n \n {header}{SEEN}\n \n IMPRESION: Kite.\n")
    assert list(found.values()) == [SEEN, "Kite.", "Cough.", ""]


@pytest.mark.parametrize(
    "text",
    [
        f" CHEST, TWO VIEWS: ___ at noon\n FINDINGS: {SEEN}\n",
        f" FINDINGS: {SEEN}\n HISTORY: None.\n PORTABLE CHEST: Taken with the patient sitting.\n",
        f" FINDINGS: ___\n FINDINGS: {SEEN}\n FINDINGS: ___\n",
        f" FINDINGS: {SEEN}\n IMPRESSION: Kite.\n Findings: told to Dr. ___.\n",
        f" FINDINGS: {SEEN}\n COMMUNICATION OF FINDINGS: Told to Dr. ___.\n",
        f" FINDINGS: {SEEN}\n COMPARISON CHEST FILM: One from last year.\n",
        f" FINDINGS: {SEEN}\n{RULE}\n FINAL ADDENDUM\n FINDINGS: Later words.\n",
        f" FINDINGS: Later words.\n{RULE}\n FINDINGS: {SEEN}\n",
        f" PORTABLE CHEST: ___ at noon\n AP VIEW: {SEEN}\n",
        f" CHEST:\n CLINICAL CONCERN: Cough for three days.\n AP VIEW: {SEEN}\n",
        f" FINAL ADDENDUM\n FINDINGS: Later words.\n{RULE}\n FINAL REPORT\n FINDINGS: {SEEN}\n",
        f" FINDINGS: {SEEN}\n{RULE}\n Later words.\n",
        *(
            f" FINDINGS: {SEEN}{gap}{header}Early words.\n"
            for gap in ("\n ", "  ")
            for header in ("PFI: ", "PFI:", "WETREAD: ", "WET READ:")
        ),
        f" FINDINGS: {SEEN}\n PFI REPORT: Early words.\n",
        f" FINDINGS: {SEEN}\n Wetread: Early words.\n",
        f" PFI:\n AP CHEST: Some early words.\n CHEST: {SEEN}\n",
        f" FINDINGS: {SEEN}  IMPRESSION: Kite.\n",
        f" FINDINGS: {SEEN}\r\n TYPE OF EXAM: More.\r\n",
    ],
)
def test_nothing_else_gets_into_the_findings(text):
    assert split_sections(text)["findings"] == SEEN


@pytest.mark.parametrize(
    "text",
    [
        f" COMPARISON: None.\n \n {SEEN}\n",
        f" FINDINGS AND IMPRESSION: {SEEN}\n",
        f" IMPRESSION:\n AP CHEST: {SEEN}\n",
        f" CHEST RADIOGRAPH: ___ at noon\n \n IMPRESSION: {SEEN}\n",
        f" WET READ: ___\n FINDINGS: {SEEN}\n{RULE}\n FINAL REPORT\n IMPRESSION: Kite.\n",
        f" INDICATON: {SEEN}\n",
    ],
)
def test_report_can_have_no_findings(text):
    assert split_sections(text)["findings"] == ""


@pytest.mark.parametrize("header", ["FINDINGS:", "CHEST:", "TECHNIQUE: Upright."])
def test_headers_of_organs_stay_in_the_findings(header):
    text = wrap(header, "LUNGS: Clear.", "CHEST WALL: Whole.", "IMPRESSION: Kite.")
    assert split_sections(text)["findings"] == "LUNGS: Clear. CHEST WALL: Whole."


@pytest.mark.parametrize("opening", ["FINDINGS:", "CHEST:"])
@pytest.mark.parametrize(
    "header",
    [
        *("PLEURAL SPACES", "CARDIOMEDIASTINAL SILHOUETTE", "RIGHT", "PICC", "OTHER"),
        *("LEFT RIBS", "COMPRESSION FRACTURES", "CONTUSION"),
    ],
)
def test_only_a_known_section_ends_the_findings(opening, header):
    found = split_sections(wrap(f"{opening} {SEEN}", f"{header}: None.", "IMPRESSION: Kite."))
    assert (found["findings"], found["impression"]) == (f"{SEEN} {header}: None.", "Kite.")


@pytest.mark.parametrize(("header", "kept"), [("OTHER FINDINGS: ",) * 2, ("FINDINGS: ", "")])
def test_further_findings_are_added(header, kept):
    text = wrap(f"FINDINGS: {SEEN}", f"{header}None.")
    assert split_sections(text)["findings"] == f"{SEEN} {kept}None."


WORDS = [
    "Kite.",
    "lung",
    "___",
    "3.5",
    "left-sided",
    "findings:",
    "impression",
    "PA",
    "10:30",
    "X,",
]


@given(words=st.lists(st.sampled_from(WORDS), max_size=60), width=st.integers(12, 79))
def test_wrapping_does_not_change_the_findings(words, width):
    findings = " ".join(["Seen", *words])
    lines = textwrap.wrap(f"FINDINGS: {findings}", width, break_on_hyphens=False)
    assert split_sections("\n ".join([*lines, "IMPRESSION: Kite."]))["findings"] == findings

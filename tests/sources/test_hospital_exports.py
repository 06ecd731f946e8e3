"""Invented reports in the layouts of hospitals' systems. Every name and number is made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.sources.whole_reports import read_report
from cxrgen.text.markup import clean_text

FINDINGS = "The heart is enlarged. There is a small left effusion. No pneumothorax."
IMPRESSION = "Cardiomegaly with effusion."
HEADERS = [
    "Patient: Jane Quill\nMRN: 4417023\nDOB: 03/04/1951\nAccession: A2209871",
    "PATIENT NAME: QUILL, JANE   MRN: 4417023   SEX: F   AGE: 71\nEXAM DATE: 03/04/2022",
    "Name: Jane van Quill | Hospital No: K4417023 | Date of birth: 4 March 1951",
    "ST ELSEWHERE GENERAL HOSPITAL\nDepartment of Radiology\n12 Harbour Road\nTel: 555-010-4417",
    "Elsewhere Heart and Lung Center\nRadiology Report\nQuill, Jane\n4417023",
    "QUILL, JANE 03/04/1951 F 4417023",
    "Jane Quill, born 1951-03-04.",
    "Jane Quill, 71-year-old woman.",
    "Jane Quill",
    "Mrs Jane Quill attended on 4 March 2022.",
    "Patient:\nJane Quill\nAccession #:\n2209871",
    "Patient Name\tJane Quill\nAcc#\t2209871\nReferring physician\tDr. Omar Reed",
    "Pt: Jane Lung\nWard: 7B\nRequested by: Dr Omar Reed\nPriority: Routine\nSite: Elsewhere",
    "Patient ID 4417023\nStudy date 04-Mar-2022 10:31\nXR CHEST 2 VIEWS",
    "Dictated by: Omar Reed\nOrder No. 2209871\n----------------",
    "**Patient:** Jane Quill\n**MRN:** 4417023",
    "patient: jane quill\nmrn: 4417023",
    "<table><tr><td>Name</td><td>Jane Quill</td></tr><tr><td>MRN</td><td>4417023</td></tr></table>",
    "Émilie Quill\nMarch 4, 2022\nChest PA and lateral",
]
SIGNATURES = [
    "",
    "Electronically signed by Omar Reed, MD on 03/04/2022 10:31",
    "Omar Reed, M.D.",
    "OMAR REED MD\nBoard certified in diagnostic radiology",
    "Dr. Omar Reed\nConsultant Radiologist, GMC 7001234",
    "Reported by: Dr O Reed\nAuthorised by: Dr P Vance",
    "Radiologist: Omar Reed\nWorkstation ID: RAD-07",
    "/s/ Omar Reed",
    "D: 03/04/2022 T: 03/05/2022 or/pv",
    "I have personally reviewed the images and agree with Dr. Reed.",
    "Thank you for referring Mrs Quill.\nOmar Reed",
    "Omar Reed\n03/04/2022 10:31",
    "Page 1 of 1\nQuill, Jane MRN 4417023",
    "Kind regards,\nOmar Reed",
    "This report is confidential.",
    "cc: Dr. Paula Vance",
]
# Each with the impression that it has.
BODIES = [
    (f"FINDINGS: {FINDINGS}\nIMPRESSION: {IMPRESSION}", IMPRESSION),
    (f"History: Cough.\n\nFindings\n--------\n{FINDINGS}\n\nConclusion\n{IMPRESSION}", IMPRESSION),
    (f"## Findings\n{FINDINGS}\n\n**Impression:** {IMPRESSION}", IMPRESSION),
    (f"Clinical details: ?Failure\nReport: {FINDINGS}\nOpinion: {IMPRESSION}", IMPRESSION),
    (f"Findings - {FINDINGS}\nImpression - {IMPRESSION}", IMPRESSION),
    (f"{FINDINGS}\nIMPRESSION: {IMPRESSION}", IMPRESSION),
    (
        f"HISTORY: Mrs Quill fell. Left rib pain.\n\n{FINDINGS}\n\nIMPRESSION:\n{IMPRESSION}",
        IMPRESSION,
    ),
    (f"EXAM: Chest\nCOMPARISON: 01/02/2020\n{FINDINGS}", ""),
    (f"CHEST, TWO VIEWS: {FINDINGS}", ""),
    (FINDINGS, ""),
]


@pytest.mark.parametrize("header", HEADERS)
def test_only_the_sections_are_read_whatever_the_header_and_signature(header):
    for body, impression in BODIES:
        for signature in SIGNATURES:
            for gap in ("\n", "\r\n\r\n"):
                text = clean_text(gap.join([header, body, signature]))
                read = read_report(text)
                assert (read["findings"], read.get("impression", "")) == (FINDINGS, impression), (
                    text
                )


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    "text",
    [
        "Patient: Jane Quill MRN: 4417023 DOB: 03/04/1951 {}",
        "Patient: Jane Quill. Date: 4 March 2022. {} Omar Reed, MD",
        "Name: Jane Quill {} Radiologist: Omar Reed",
        "Quill, Jane 03/04/1951 4417023 {} Dr. Omar Reed",
        "Accession 2209871; Jane Quill; {}",
        "Elsewhere Hospital Patient: Jane Quill Exam: Chest Findings: {} Signed by Omar Reed",
        "Jane Quill (MRN 4417023), seen on 2022-03-04. {}",
        "Comparison: None. {} Dictated by Omar Reed",
        "{} Omar Reed, MD 03/04/2022",
        "{} MRN: 4417023",
        "{} (Jane Quill, MRN 4417023)",
        "Patient: Jane Quill. History: Cough. Heart failure. {} Signed: O Reed.",
    ],
)
def test_report_that_has_lost_its_line_breaks_is_read_alike(text, case):
    assert read_report(case(text.format(FINDINGS)))["findings"] == case(FINDINGS)


def test_header_of_a_second_page_is_no_part_of_the_findings():
    page = "Page 1 of 2\nElsewhere Hospital\nPatient: Jane Quill  MRN: 4417023"
    text = f"FINDINGS: The heart is enlarged.\n{page}\nNo pneumothorax."
    assert read_report(text)["findings"] == "The heart is enlarged. No pneumothorax."


@pytest.mark.parametrize("header", HEADERS)
def test_header_without_a_report_has_no_findings(header):
    assert read_report(clean_text(f"{header}\nSigned by Omar Reed"))["findings"] == ""


PLAIN = [
    "The lungs are clear.",
    "NO ACUTE DISEASE",
    "Mild Cardiomegaly",
    "Situs inversus",
    "SITUS INVERSUS.",
    "Heart: normal.",
    "Lines and tubes: None.",
    "Location: right upper lobe.",
    "Compared with 03/04/2021, the effusion is smaller.",
    "Since March 4, 2021 the tube has been removed.",
    "03/04/2021 radiograph showed the same nodule.",
    "Unchanged from the film of\n03/04/2021.",
    "Age-indeterminate fracture of T12.",
    "Patient is rotated.",
    "Dr. Reed was told of the pneumothorax.",
    "Further imaging is advised.",
    "A coin lies at the center of the chest.",
    "PA and lateral views",
    "OTHER FINDINGS: None.",
    "Incidental Findings: hiatal hernia.",
    "THE RIBS DO APPEAR INTACT.",
    "The tube was discussed with\nDr. Reed.",
    "The nodule needs cross-sectional\nimaging.",
    "1. Scoliosis",
    "Corazón de tamaño normal.",
    "Kein Erguss.",
]


@given(st.lists(st.sampled_from(PLAIN), min_size=1, max_size=5), st.sampled_from(["\n", " ", "  "]))
def test_plain_findings_are_kept_to_the_letter(sentences, gap):
    assert read_report(gap.join(sentences)) == {"findings": gap.join(sentences)}


@pytest.mark.parametrize("sentence", PLAIN)
def test_whole_report_keeps_each_sentence_of_its_findings(sentence):
    read = read_report(f"{HEADERS[0]}\nFINDINGS:\nClear.\n{sentence}\nIMPRESSION: Normal.")
    assert read["findings"] == f"Clear. {' '.join(sentence.split())}"


def test_wrapped_line_that_starts_with_the_word_findings_is_no_header():
    text = "Patient: Jane Quill\nTHE LUNGS ARE CLEAR. NO ACUTE OSSEOUS\nFINDINGS."
    assert read_report(text)["findings"] == "THE LUNGS ARE CLEAR. NO ACUTE OSSEOUS FINDINGS."


@pytest.mark.parametrize("after", ["Recommendation: CT.", "Comparison: None.", "Summary: Big."])
def test_findings_under_no_header_can_come_before_any_section(after):
    assert read_report(f"{FINDINGS}\n{after}")["findings"] == FINDINGS

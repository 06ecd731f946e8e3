"""No finding is taken for a name or a signature, and no name for a finding. All are invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.labels.findings.lexicon import lexicon
from cxrgen.sources.whole_reports import read_report, without_header_or_signature

PHRASES = st.one_of(
    st.sampled_from([" ".join(words) for words in rule.phrases])
    for definition in lexicon().findings.values()
    for rule in definition.rules
    if rule.phrases
)
FRAMES = [
    "{}",
    "FINDINGS:\n{}\nIMPRESSION: See above",
    "{}\nIMPRESSION: See above",
    "Patient: Jane Quill\nMRN: 4417023\n{}\nSigned by Omar Reed",
    "Jane Quill 03/04/1951\n\n{}\n\nOmar Reed, MD",
]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(
    PHRASES,
    st.sampled_from(["{}", "large {}", "{} present", "{}."]),
    st.sampled_from([str.lower, str.upper, str.title, str.capitalize]),
    st.lists(st.sampled_from(["The lungs are clear.", "No Effusion", "HEART NORMAL"]), max_size=2),
    st.integers(0, 2),
    st.sampled_from(FRAMES),
)
def test_any_finding_survives_in_any_case_on_any_line(phrase, wording, case, others, place, frame):
    lines = [*others[:place], case(wording.format(phrase)), *others[place:]]
    findings = read_report(frame.format("\n".join(lines)))["findings"]
    assert findings.split() == " ".join(lines).split()


@pytest.mark.parametrize(
    "findings",
    [
        "Heart is normal. Reviewed by the team: large left pneumothorax. There is an effusion.",
        "Lungs are clear. Read by CT as a nodule. There is a right pneumothorax.",
        "Lungs clear\nFree Air Under Dome",
        "The lungs are clear.\nMASSIVE HIATAL HERNIA\nNo effusion.",
        "The lungs are clear.\nLarge Hiatal Hernia",
        "Lungs clear.\nKerley B Lines\nPort-A-Cath Present",
        "Bochdalek Hernia\nLungs clear.",
        "Lungs clear.\nLuftsichel Zeichen\nNo effusion.",
        "Lungs clear.\nScimitar Syndrome",
        "Lungs clear. Verified by ultrasound. Small effusion.",
        "Lungs clear. Read by Dr. Reed as a nodule.",
        "Reviewed By The Team: Large Left Pneumothorax",
        "Lungs clear. I have reviewed the old films and the nodule is new.",
        "Lungs clear. Thank you for the old films, which show the same hernia.",
        "Lungs clear.\nReported: new left effusion.",
        "Lungs clear.\nT: 12 compression fracture.",
        "Hernia Repair 01/02/2020\nLungs clear.",
        "Lungs clear.\nPacemaker Inserted 01/02/2020",
        "Lungs clear.\nHernia On Outside Imaging",
        "Lungs clear.\nRecommend Cross Sectional Imaging",
        "Hernia: Morgagni Type\nLungs clear.",
        "Compared with 01/02/2020.\nLungs clear.",
        "Lungs Clear\nPatient Appears Morbidly Obese",
        "Lungs clear.\nNOTE: large left pneumothorax.\nNo effusion.",
        "Lungs clear.\nDextrocardia Noted",
        "Eventration Right Dome\nLungs clear.",
        "Lungs clear.\nGolden S Sign",
        "Lungs clear.\nHampton Hump\nNo effusion.",
        "Lungs clear. Approved by ICU for use: NG tube in stomach.",
        "Lungs clear.\nBilateral Nipple Piercings",
        "Lungs clear.\nHarrington Rods",
        "Harrington Rods\nLungs clear.",
        "Lungs clear.\nNissen Fundoplication",
        "Lungs clear.\nDr. Reed saw a new nodule.",
        "Lungs clear.\nCABG 01/02/2019",
        "Lungs clear.\nBullet Fragment",
        "Lungs clear. Interpreted as atelectasis.",
        "Lungs clear.\nPancoast Tumor",
        "Pancoast Tumor\nNo effusion.",
        "Lungs clear.\nHospital Acquired Pneumonia",
        "Lungs clear.\nGhon Focus",
        "Lungs clear. Signed off as pneumonia by the team.",
        "Chilaiditi Sign\nLungs clear.",
        "Lungs clear.\nMitraClip Noted",
        "Swan Ganz Catheter\nHickman Line",
        "Lungs clear.\nParatracheal Mass",
        "Poor Inspiration\nNipple Shadows\nLungs clear.",
    ],
)
@pytest.mark.parametrize("frame", FRAMES)
def test_findings_that_look_like_a_name_or_a_signature_are_kept(findings, frame):
    assert read_report(frame.format(findings))["findings"].split() == findings.split()
    assert findings in without_header_or_signature(frame.format(findings))


FINDINGS = "The heart is normal. The lungs are clear. No effusion."
HEADERS = [
    "David Stern  01/02/1950",
    "Mark Bone 01/02/1950 1234567",
    "Subject: John Smith",
    "Chest X-ray of John Smith on 01/02/2020",
    "john smith 1961-03-04",
    "Client: John Smith",
    "David Stern",
    "Ann Hickman 01/02/1950",
    "Ann Hickman\nDOB: 01/02/1950",
    "SWAN, THOMAS 7654321",
    "LUNG WEI 01/02/1950 M",
    "mark bone 1961-03-04",
    "Mary White, 2 January 1950",
    "01/02/1950 Mark Bone",
    "Insured: Mark Bone",
    "Re: john smith",
    "Dear Dr Vance,\nRe: Frank Small, DOB 01/02/1950",
    "Chest radiograph for Tom Swan",
    "CXR - Peter Cleary - 01/02/2020",
    "Examination performed on John Smith on 4 March 2022",
    "Ernest Hemingway 64M",
    "Next of kin: Mary Cardinal",
    "Patient: Ann Hickman\nFacility: Elsewhere Lung Cancer Center",
    "Mark Bone\nDictated by: Omar Reed",
    "John Smith was seen on 01/02/2020.",
    "Mark Bone (MRN 1234567)",
    "Name of patient: Will Young",
    "PATIENT DETAILS\nGrace Field\n12/11/1948",
    "Case 20-1187: Rose Marsh",
    "Lee, Min-Jun (M) 45y",
    "O'Brien, Sean  K1234567",
    "Beneficiary: Lucy Long  Policy: 99881234",
    "XR Chest PA - Ray Black",
    "Report on Maria de la Cruz, 3 May 2021",
    "For: Dr Vance\nAbout: Henry Wall",
    "JOHN SMITH\nCHEST PA AND LATERAL",
    "Smith J 01.02.1950",
    "Veteran: BONE,MARK A  SSN 000-12-3456",
    "Baby of Priya Agarwal, 2 days",
    "Thomas Clement 01/02/1950",
    "Room 12, Bed 3 - John Smith",
    "JOHN SMITH 45/M",
    "Mr. Mark Bone",
    "John Smith, male, aged 70",
    "name john smith",
    "Radiograph of the chest of John Smith, taken 01/02/2020.",
]


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("body", ["{}", "{}\nIMPRESSION: Normal.", "FINDINGS: {}"])
def test_header_with_any_surname_or_label_is_dropped(header, body):
    assert read_report(f"{header}\n{body.format(FINDINGS)}")["findings"] == FINDINGS


@pytest.mark.parametrize(
    "signature",
    [
        "Signed by Ann Hickman",
        "Read by Dr. Swan",
        "Dictated by Hickman",
        "Mark Bone, MD\nConsultant Thoracic Radiologist\nElsewhere Heart and Lung Center",
        "Reviewed by: omar reed",
        "Reported by Omar Reed, Chest Radiologist",
        "\nOmar Reed",
        "Signed: O Reed\nIf you are not the right recipient, please delete this message.",
    ],
)
def test_signature_with_any_surname_is_dropped(signature):
    assert read_report(f"{FINDINGS}\n{signature}")["findings"] == FINDINGS


@pytest.mark.parametrize(
    "identifier",
    ["Signed by Omar Reed.", "Signed by Omar Reed\n", "MRN: 4417023", "\nJane Quill 03/04/1951"],
)
@pytest.mark.parametrize("finding", ["Large Hiatal Hernia", "There is a pneumothorax."])
def test_finding_after_an_identifier_is_kept(identifier, finding):
    read = read_report(f"Lungs clear. {identifier} {finding}")
    assert read["findings"] == f"Lungs clear. {finding}"


@pytest.mark.parametrize(
    "above",
    ["Mark Bone has left rib pain.\n", "CHEST: taken for john smith today\n", "Smith ", "Bone.  "],
)
@pytest.mark.parametrize("findings", [FINDINGS, ""])
def test_nothing_above_the_findings_header_is_a_finding(above, findings):
    text = f"{above}FINDINGS: {findings}\nIMPRESSION: Normal."
    assert read_report(text)["findings"] == findings
    assert without_header_or_signature(text).startswith("FINDINGS:")


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("FINDINGS: Clear.\nCOMPARISON: None.\nLarge hernia.", "Clear. Large hernia."),
        ("FINDINGS: Clear.\nTECHNIQUE: PA view.\nIMPRESSION: Hernia.", "Clear."),
        ("FINDINGS: Clear.\nHISTORY: Pneumonia.", "Clear."),
        ("FINDINGS: Clear.\nCOMPARISON: A new mass.", "Clear. COMPARISON: A new mass."),
        ("MRN: 4417023\nCHEST: BIG HEART\nNO EFFUSION", "BIG HEART NO EFFUSION"),
        ("COMPARISON: There is a mass. No effusion.", "There is a mass. No effusion."),
        ("Patient: Jane Quill\nDiagnosis: pneumonia\nLungs clear.", "Lungs clear."),
    ],
)
def test_other_section_takes_no_finding_and_gives_none(text, findings):
    assert read_report(text)["findings"] == findings


@pytest.mark.parametrize("label", ["Age:", "Patient:", "Subject:", "MRN: 4417023"])
@pytest.mark.parametrize("finding", ["old rib fracture.", "no effusion.", "no Pleural effusion."])
def test_finding_after_a_label_keeps_its_first_word(label, finding):
    assert read_report(f"Lungs clear.\n{label} {finding}")["findings"] == f"Lungs clear. {finding}"

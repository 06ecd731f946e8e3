import pytest

from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.tagger import MeshTagger

TAGGER = MeshTagger()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("No pneumothorax in either lung.", "Lung"),
        ("Possible pneumonia.", "Pneumonia"),
        ("The pneumonia has resolved.", ""),
        ("History of tuberculosis.", ""),
        ("No rib fracture.", "Ribs"),
        ("Old rib fractures.", "Fractures, Bone;Rib Fractures;Ribs"),
        ("Mild pulmonary edema.", "Edema;Lung;Pulmonary Edema"),
        ("Soft tissue edema.", "Edema"),
        ("Patchy airspace disease.", "Lung Diseases"),
        ("Subcutaneous emphysema.", "Subcutaneous Emphysema;Subcutaneous Tissue"),
        ("The heart is mildly enlarged.", "Cardiomegaly;Heart"),
        ("The heart is not enlarged.", "Heart"),
        ("ETT 4 CM ABOVE THE\nCARINA", "Intubation, Intratracheal;Trachea"),
        ("The ETT has been removed.", ""),
    ],
)
def test_text_gets_exactly_its_headings(text, expected):
    assert ";".join(TAGGER.tag(text)) == expected


def test_denied_findings_count_on_request():
    assert MeshTagger(count_denied=True).tag("No pneumothorax.") == ["Pneumothorax"]


def test_no_two_headings_share_a_descriptor():
    assert len(set(TAGGER.descriptor_ids.values())) == len(TAGGER.descriptor_ids)


def test_own_lexicon_replaces_the_built_in_one(tmp_path):
    lexicon = tmp_path / "lexicon.yaml"
    lexicon.write_text("anatomy: {Heart: {id: D006321, phrases: cor}}")
    assert MeshTagger(lexicon).tag("Cor and lungs.") == ["Heart"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("version: 1", "no headings"),
        ("anatomy: {Heart: {id: C0018787, phrases: cor}}", "Heart: id"),
        ("anatomy: {A;B: {id: D006321, phrases: cor}}", "joins headings"),
    ],
)
def test_faulty_lexicon_is_named_with_the_cause(tmp_path, content, cause):
    lexicon = tmp_path / "lexicon.yaml"
    lexicon.write_text(content)
    with pytest.raises(CxrgenError, match=f"lexicon.yaml.*{cause}"):
        MeshTagger(lexicon)

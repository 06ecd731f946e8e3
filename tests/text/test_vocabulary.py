import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.text.vocabulary import BOS, EOS, UNKNOWN, Vocabulary

TEXTS = ["Wide shadow. Wide, wide tube.", "Shadow of a tube.", "Tube."]


@pytest.mark.parametrize(
    ("min_count", "words"), [(3, ["tube", "wide"]), (2, ["shadow", "tube", "wide"])]
)
def test_words_that_occur_min_count_times_follow_the_special_tokens(min_count, words):
    tokens = Vocabulary.fit(TEXTS, min_count).tokens
    assert tokens[3:] == words
    assert [tokens[BOS], tokens[EOS], tokens[UNKNOWN]] == ["<bos>", "<eos>", "<unk>"]


def test_order_of_the_texts_does_not_change_the_ids():
    assert Vocabulary.fit(TEXTS, 1).tokens == Vocabulary.fit(TEXTS[::-1], 1).tokens


def test_rare_words_and_spelt_out_special_tokens_become_unknown():
    encoded = Vocabulary.fit(TEXTS, 3).encode("Wide shadow. Tube <eos>.")
    assert encoded == [[4, UNKNOWN], [3, UNKNOWN]]


@given(st.lists(st.lists(st.integers(3, 8), min_size=1, max_size=6), min_size=1, max_size=4))
def test_decoded_report_encodes_to_the_same_ids(report):
    vocabulary = Vocabulary.fit(["Xxxx ill-defined 1.5 cm and/or tube."], 1)
    assert vocabulary.encode(vocabulary.decode(report)) == report


def test_stored_vocabulary_keeps_its_ids_and_words_that_look_like_missing_values(tmp_path):
    vocabulary = Vocabulary.fit(["Nan null none 1."], 1)
    vocabulary.write(tmp_path / "vocabulary.parquet")
    assert Vocabulary.read(tmp_path / "vocabulary.parquet").tokens == vocabulary.tokens


def test_vocabulary_without_words_is_an_error_that_names_the_setting():
    with pytest.raises(CxrgenError, match=r"vocabulary\.min_count"):
        Vocabulary.fit(TEXTS, 4)


def test_word_that_only_one_text_holds_can_be_left_out_however_often_it_comes():
    texts = ["Quill coughs. Quill sits. Quill is clear.", "Lungs clear. Clear."]
    assert "quill" in Vocabulary.fit(texts, 3).tokens
    assert Vocabulary.fit(texts, 3, min_texts=2).tokens[3:] == ["clear"]

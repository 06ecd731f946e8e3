from math import log

import builders
import equations
import pytest
import torch
from equations import array, linear, softmax

from cxrgen.models.hrgr import GenerationDecoder, HybridDecoder
from cxrgen.models.interfaces import Level

pytestmark = pytest.mark.usefixtures("seeded_torch")

CLEAR, CLEAR_VARIANT, LARGE, NOVEL = [5, 6], [6, 5], [3, 4], [7, 3]


def build(bias=None):
    blueprint = builders.blueprint(templates=[[CLEAR, CLEAR_VARIANT], [LARGE]])
    decoder = builders.scrambled(HybridDecoder(blueprint))
    decoder.sentences.to_stop.bias.data.zero_()
    decoder.policy.bias.data[:] = torch.tensor(bias or [0, 0, 0])
    return decoder


def policy(decoder, encoding):
    """The chances of generating and of each template, by study and sentence."""
    topics = array(decoder.sentences(encoding, 3)[0])
    return [[softmax(linear(decoder.policy, topic)) for topic in study] for study in topics]


def without_templates(decoder):
    plain = GenerationDecoder(builders.blueprint()).eval()
    assert not plain.load_state_dict(decoder.state_dict(), strict=False).missing_keys
    return plain


def test_policy_is_taught_the_template_of_any_variant_and_otherwise_to_generate():
    decoder, encoding = build(), builders.encoding(2)
    first, second = policy(decoder, encoding)
    wanted = [first[0][1], first[1][0], first[2][2], second[0][1]]
    losses = decoder.losses(encoding, [[CLEAR_VARIANT, NOVEL, LARGE], [CLEAR]])
    assert losses["template"].item() == pytest.approx(-sum(map(log, wanted)) / 2, rel=1e-5)


def test_only_sentences_that_are_no_template_teach_words_each_from_its_own_topic():
    decoder, encoding = build(), builders.encoding(1)
    plain = without_templates(decoder)
    both, first = (plain.losses(encoding, [r])["word"] for r in ([LARGE, NOVEL], [LARGE]))
    loss = decoder.losses(encoding, [[LARGE, NOVEL, CLEAR_VARIANT]])["word"]
    assert loss.item() == pytest.approx((both - first).item(), rel=1e-5)


def test_batch_of_templates_alone_teaches_the_policy_and_not_the_generation_module():
    decoder = build()
    losses = decoder.losses(builders.encoding(2), [[CLEAR_VARIANT, LARGE], [CLEAR]])
    sum(losses.values()).backward()
    assert losses["word"] == 0
    assert decoder.policy.weight.grad.any()
    assert all(weight.grad is None for weight in decoder.words.parameters())


@pytest.mark.parametrize("sample", [True, False])
def test_each_sentence_is_what_the_policy_chose_and_is_marked_so(sample):
    choices = set()
    for _ in range(4):
        decoder, encoding = build(), builders.encoding(10)
        rollout, probabilities = decoder.decode(encoding, sample), policy(decoder, encoding)
        decisions = rollout.decisions
        for study, report in enumerate(rollout.reports):
            for position, words in enumerate(report):
                retrieved = (study, position) in rollout.retrieved
                choice = 1 + [CLEAR, LARGE].index(words) if retrieved else 0
                here = (decisions.study == study) & (decisions.sentence == position)
                claimed = decisions.log_probability[here & (decisions.level == Level.TEMPLATE)]
                expected = probabilities[study][position]
                assert claimed.item() == pytest.approx(log(expected[choice]), abs=1e-4)
                assert sample or choice == expected.argmax()
                written = (here & (decisions.level == Level.WORD)).sum()
                assert written == (0 if retrieved else len([*words, equations.EOS][:4]))
                choices.add(choice)
    assert choices == {0, 1, 2}


@pytest.mark.parametrize("sample", [True, False])
def test_batch_that_is_all_retrieved_holds_first_variants_and_no_word_decision(sample):
    decoder = build(bias=[0, 99, 0])
    rollout = decoder.decode(builders.encoding(5), sample)
    sentences = [words for report in rollout.reports for words in report]
    assert sentences == [CLEAR] * len(rollout.retrieved)
    assert Level.WORD not in rollout.decisions.level
    rollout.decisions.log_probability.sum().backward()
    assert decoder.sentences.to_stop.weight.grad.any()


def test_batch_that_retrieves_nothing_is_written_as_without_templates():
    decoder, encoding = build(bias=[99, 0, 0]), builders.encoding(5)
    rollout = decoder.decode(encoding, sample=False)
    assert not rollout.retrieved
    assert rollout.reports == without_templates(decoder).decode(encoding, sample=False).reports

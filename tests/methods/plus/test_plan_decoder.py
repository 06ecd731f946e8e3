import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.models.plus.decoder import PlanDecoder
from cxrgen.models.plus.sentence_types import (
    FINDINGS,
    FindingPlan,
    Planner,
    SentenceType,
    TypedSentence,
)
from cxrgen.models.settings import GeneratorModel

HEDGED = set(FINDINGS[6:])
TYPES = [
    SentenceType(),
    *(SentenceType(states=(name,)) for name in FINDINGS),
    *(SentenceType(states=(name,), hedged=True) for name in FINDINGS),
    SentenceType(states=("Edema", "Cardiomegaly")),
    SentenceType(topics=("heart",), denies=("Cardiomegaly",)),
    SentenceType(topics=("heart", "lungs"), denies=("Cardiomegaly", "Edema")),
    SentenceType(topics=("lungs",), denies=("Edema", "Lung Opacity")),
]


def decoder():
    return PlanDecoder(TYPES, 9, 3, GeneratorModel(size=8, max_words=3)).eval()


@settings(max_examples=25, deadline=None)
@given(st.lists(st.sets(st.sampled_from(FINDINGS)), min_size=1, max_size=4), st.booleans())
def test_even_untrained_it_states_its_plan_once_and_denies_none_of_it(plans, sample):
    flags = torch.tensor([[name in plan for name in FINDINGS] for plan in plans])
    hedged = torch.tensor([name in HEDGED for name in FINDINGS]).expand_as(flags)
    decoded = decoder().decode(torch.randn(len(plans), 3), FindingPlan(flags, hedged), sample)
    assert decoded.log_probability.isfinite().all()
    for plan, report in zip(plans, decoded.reports, strict=True):
        types = [TYPES[sentence.type] for sentence in report]
        topics = [topic for kind in types for topic in kind.topics]
        assert sorted(name for kind in types for name in kind.states) == sorted(plan)
        assert not any(plan.intersection(kind.denies) for kind in types)
        assert len(topics) == len(set(topics))
        assert {kind.states[0] for kind in types if kind.hedged} == plan & HEDGED
        assert report


def test_the_next_sentence_depends_on_the_words_of_the_last():
    model, visual = decoder(), torch.zeros(1, 3)
    heart, lungs = len(TYPES) - 3, len(TYPES) - 1
    losses = [
        model.losses(visual, [[TypedSentence(heart, words), TypedSentence(lungs, [5])]])["type"]
        for words in ([3], [4])
    ]
    assert losses[0] != losses[1]


def test_a_batch_costs_what_its_reports_cost_alone():
    model, visual = decoder(), torch.randn(2, 3)
    reports = [[TypedSentence(1, [3, 4])], [TypedSentence(2, [5]), TypedSentence(30, [6, 7, 8])]]
    alone = [model.losses(visual[[row]], [reports[row]]) for row in range(2)]
    for name, together in model.losses(visual, reports).items():
        assert together.item() == pytest.approx((alone[0][name] + alone[1][name]).item() / 2)


def test_before_reinforcement_a_finding_is_planned_when_likelier_than_not():
    probabilities = torch.full((2, 14), 0.49)
    probabilities[0, 0] = probabilities[1, 3] = 0.51
    assert Planner().decide(probabilities.logit()).stated.nonzero().tolist() == [[1, 2]]

import builders
import pytest
import torch
from pycocoevalcap.cider.cider import Cider

from cxrgen.methods.reinforced.rewards import CiderClinicalReward
from cxrgen.text.vocabulary import SPECIAL_TOKENS, Vocabulary

VOCABULARY = Vocabulary([*SPECIAL_TOKENS, "cardiomegaly", "edema", "no", "possible", "mild"])
TRUE = ["Mild cardiomegaly.", "Possible edema.", "No edema."]


def build(**entry):
    system = builders.system()
    system.generator.vocabulary = VOCABULARY
    return CiderClinicalReward(
        system, builders.reward_setup(reward="cider-clinical", **entry), TRUE
    )


def advantages(reward, sampled, greedy=None, study=(0, 1, 2)):
    real, drawn, best = (
        list(map(VOCABULARY.encode, t)) for t in (TRUE, sampled, greedy or sampled)
    )
    rollout = builders.rollout(drawn, torch.zeros(len(study)), study)
    values, measures = reward.advantages(builders.batch(real, TRUE), rollout, best)
    return values.tolist(), measures


def cider(texts):
    true, ours = (
        {row: [text.lower().replace(".", " .")] for row, text in enumerate(side)}
        for side in (TRUE, texts)
    )
    return Cider().compute_score(true, ours)[1]


# Against TRUE: all 14 agree; an uncertain finding earns a half; Edema and No Finding are wrong.
SAMPLED, AGREEMENT = ["Cardiomegaly.", "Edema.", "Mild edema."], [14, 13.5, 12]
MEAN = sum(AGREEMENT) / 3


@pytest.mark.parametrize("weight", [0, 10])
def test_advantage_is_cider_less_the_greedy_reports_plus_weighted_agreement(weight):
    greedy, study = ["No edema.", "Possible edema.", "Edema."], (2, 0, 1, 0)
    values, measures = advantages(build(clinical_weight=weight), SAMPLED, greedy, study)
    gains = cider(SAMPLED) - cider(greedy)
    expected = [gains[row] + weight * (AGREEMENT[row] - MEAN) for row in study]
    assert values == pytest.approx(expected, abs=1e-4)
    assert measures == pytest.approx(
        {
            "sampled_reward": cider(SAMPLED).mean(),
            "greedy_reward": cider(greedy).mean(),
            "clinical_reward": MEAN,
        }
    )


def test_agreement_is_set_against_a_moving_average_of_earlier_batches():
    reward, perfect = build(clinical_weight=1, baseline_decay=0.75), [14, 13.5, 14]
    advantages(reward, SAMPLED)
    for baseline in (MEAN, 0.75 * MEAN + 0.25 * sum(perfect) / 3):
        expected = [agreement - baseline for agreement in perfect]
        assert advantages(reward, TRUE)[0] == pytest.approx(expected, abs=1e-5)

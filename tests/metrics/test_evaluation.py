import shutil

import pandas as pd
import pytest

from cxrgen.labels.engine.rule_files import DEFAULT_RULES
from cxrgen.labels.labeler import Labeler
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.settings import ScoringSettings


@pytest.mark.parametrize(("own_rules", "share"), [(False, 0.5), (True, 1)])
def test_contradictions_are_found_by_the_scoring_rules(tmp_path, own_rules, share):
    rules = shutil.copytree(DEFAULT_RULES, tmp_path / "rules")
    file = rules / "observations.yaml"
    file.write_text(
        file.read_text().replace("phrases: effusions?", "phrases: pleurisy, effusions?")
    )
    generated = ["Florid edema. Clear lungs.", "Wet pleurisy. No effusion."]
    reports = pd.DataFrame({"reference": "Clear lungs.", "generated": generated})
    labels = Labeler().label_all(generated)
    run = Run("ours", 0, reports, labels, labels)
    result = evaluate(
        [run], {}, ScoringSettings(tokens="r2gen"), False, rules if own_rules else None
    )
    assert result.scores.set_index("metric")["value"]["contradictions"] == share
    differences = result.comparisons.set_index(["against", "metric"])["difference"]
    assert differences[REFERENCES, "contradictions"] == share

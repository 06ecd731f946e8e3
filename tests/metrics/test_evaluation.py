import shutil

import pandas as pd
import pytest

from cxrgen.labels.engine.rule_files import DEFAULT_RULES
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.schemas import OBSERVATION_LABELS
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.measurement import REFERENCES
from cxrgen.metrics.schemas import REPORTS
from cxrgen.metrics.settings import ScoringSettings


@pytest.mark.parametrize(("own_rules", "share"), [(False, 0.5), (True, 1)])
def test_contradictions_are_found_by_the_scoring_rules(tmp_path, own_rules, share):
    rules = shutil.copytree(DEFAULT_RULES, tmp_path / "rules")
    file = rules / "observations.yaml"
    file.write_text(
        file.read_text().replace("phrases: effusions?", "phrases: pleurisy, effusions?")
    )
    generated = ["Florid edema. Clear lungs.", "Wet pleurisy. No effusion."]
    ids = {"study_id": ["a", "b"]}
    texts = {"reference": "Clear lungs.", "generated": generated}
    run = Run("ours", 0, tmp_path / "reports", tmp_path / "labels", tmp_path / "labels")
    REPORTS.write(
        pd.DataFrame(ids | texts | {"sentences": [[]] * 2, "origins": [[]] * 2}), run.reports
    )
    OBSERVATION_LABELS.write(Labeler().label_all(generated).assign(**ids), tmp_path / "labels")
    result = evaluate(
        [run], {}, ScoringSettings(tokens="r2gen"), False, rules if own_rules else None
    )
    assert result.scores.set_index("metric")["value"]["contradictions"] == share
    differences = result.comparisons.set_index(["against", "metric"])["difference"]
    assert differences[REFERENCES, "contradictions"] == share

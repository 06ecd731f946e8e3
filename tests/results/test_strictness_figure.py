import pandas as pd
from matplotlib.figure import Figure

from cxrgen.results.strictness_figure import draw_strictness


def test_only_points_with_room_and_a_precision_are_labelled():
    curve = pd.DataFrame(
        {
            "strictness": [0.4, 0.6, 0.8, 1, 2, 3],
            "chosen": [False, False, False, True, False, False],
            "true": 100,
            "stated": [200, 198, 101, 100, 50, 0],
            "right": [100, 100, 90, 90, 50, 0],
        }
    )
    draw_strictness(drawing := Figure(), curve)
    assert [text.get_text() for text in drawing.axes[0].texts] == ["0.4", "2"]

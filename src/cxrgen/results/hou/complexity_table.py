"""The size of each system's modules (Hou's Table 2)."""

from collections.abc import Mapping, Sequence

from cxrgen.results.hou.complexity import Cost
from cxrgen.results.table import Row, Table


def complexity_table(costs: Mapping[str, Sequence[Cost]]) -> Table:
    rows: list[Row] = []
    for system, modules in costs.items():
        total = Cost("total", sum(m.parameters for m in modules), sum(m.flops for m in modules))
        rows += [
            {"system": system, "module": m.module, "parameters": m.parameters, "FLOPs": m.flops}
            for m in (*modules, total)
        ]
    note = (
        "Counted on one forward pass for one study, in the worst case: the most sentences, each "
        "of the most words, and none a template. FLOPs are those of convolutions and matrix "
        "products, at two for each multiply-add. A frozen backbone is counted in full. "
        "Discriminators serve only in training. Floors and grounded train no network, and are "
        "left out. So is a pretrained language model."
    )
    return Table("Parameters and FLOPs", rows, [note], in_paper="Table 2 of Hou et al.")

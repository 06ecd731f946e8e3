"""The table of parts that a system can name. It imports none of them until asked."""

from pkgutil import resolve_name
from typing import Any, Literal

PartKind = Literal["encoder", "decoder", "reward"]

PARTS: dict[PartKind, dict[str, str]] = {
    "encoder": {"two-branch": "cxrgen.models.two_branch_encoder:TwoBranchEncoder"},
    "decoder": {"hierarchical": "cxrgen.models.hierarchical_decoder:HierarchicalDecoder"},
    "reward": {"adversarial": "cxrgen.training.adversarial_reward:AdversarialReward"},
}


def load_part(kind: PartKind, name: str) -> Any:
    return resolve_name(PARTS[kind][name])


def part_module(kind: PartKind, name: str) -> str:
    return PARTS[kind][name].partition(":")[0]

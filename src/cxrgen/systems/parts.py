"""The table of parts that a system can name. It imports none of them until asked."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

PartKind = Literal["encoder", "decoder", "reward"]

# What the workflow prepares for a part that needs it. Any other need is a field of the Encoding.
MLC, TEMPLATES, DISCRIMINATORS, LABELER = "mlc", "templates", "discriminators", "labeler"


@dataclass(frozen=True)
class Part:
    location: str  # module:Class
    needs: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()  # An encoder's fields of the Encoding, beside `visual`.
    options: tuple[str, ...] = ()  # The settings of a system's entry that a reward reads.

    @property
    def module(self) -> str:
        return self.location.partition(":")[0]


PARTS: dict[PartKind, dict[str, Part]] = {
    "encoder": {
        "two-branch": Part(
            "cxrgen.models.two_branch_encoder:TwoBranchEncoder",
            needs=(MLC,),
            gives=("observations", "mesh"),
        ),
        "cnn": Part("cxrgen.models.cnn_encoder:CnnEncoder", gives=("regions",)),
        "per-view": Part("cxrgen.models.cnn_encoder:PerViewEncoder", gives=("regions",)),
        "tagging": Part("cxrgen.models.coatt:TaggingEncoder", gives=("regions", "mesh")),
        "multi-view": Part("cxrgen.models.mvh:MultiViewEncoder", gives=("regions", "mesh")),
    },
    "decoder": {
        "hierarchical": Part(
            "cxrgen.models.hierarchical_decoder:HierarchicalDecoder", ("observations", "mesh")
        ),
        "cnn-rnn": Part("cxrgen.models.cnn_rnn:CnnRnnDecoder"),
        "lrcn": Part("cxrgen.models.lrcn:LrcnDecoder"),
        "adaatt": Part("cxrgen.models.adaatt:AdaAttDecoder", ("regions",)),
        "att2in": Part("cxrgen.models.att2in:Att2inDecoder", ("regions",)),
        "coatt": Part("cxrgen.models.coatt:CoAttDecoder", ("regions", "mesh")),
        "mvh": Part("cxrgen.models.mvh:MvhDecoder", ("regions", "mesh")),
        "nlgr": Part("cxrgen.models.nlgr:NlgrDecoder", ("regions",)),
        "hrgr-generation": Part("cxrgen.models.hrgr:GenerationDecoder", ("regions",)),
        "hrgr-hybrid": Part("cxrgen.models.hrgr:HybridDecoder", ("regions", TEMPLATES)),
    },
    "reward": {
        "adversarial": Part(
            "cxrgen.training.adversarial_reward:AdversarialReward",
            needs=(DISCRIMINATORS,),
            options=("fluency_weight",),
        ),
        "cider-clinical": Part(
            "cxrgen.training.clinical_reward:CiderClinicalReward",
            needs=(LABELER,),
            options=("clinical_weight", "baseline_decay"),
        ),
        "cider-increments": Part(
            "cxrgen.training.increment_reward:IncrementReward",
            options=("discount", "greedy_baseline"),
        ),
    },
}


def load_part(kind: PartKind, name: str) -> Any:
    return resolve_name(PARTS[kind][name].location)

"""The table of parts that a system can name. It imports none of them until asked."""

import sys
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Literal

from cxrgen.provenance.digests import content_digest

PartKind = Literal["encoder", "decoder", "reward"]

# What the workflow prepares for a part that needs it. Any other need is a field of the Encoding.
MLC, TEMPLATES, DISCRIMINATORS, LABELER = "mlc", "templates", "discriminators", "labeler"


@dataclass(frozen=True)
class Part:
    location: str  # module:Class
    needs: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()  # An encoder's fields of the Encoding, beside `visual`.
    options: tuple[str, ...] = ()  # The settings of a system's entry that a reward reads.
    file: Path | None = None  # A plug-in's, which stands for the module.
    code: str = ""  # That file's digest. As a rule's parameter, it makes an edit retrain.

    def load(self) -> Any:
        module = _run_file(self.file) if self.file else ""
        return resolve_name(module + self.location)


def _run_file(file: Path) -> str:
    """Import a file under a name of its content, so that two versions of it can be loaded."""
    name = f"cxrgen_plugin_{content_digest(file)}"
    # Not by importlib, which would write bytecode into a model folder and then trust it.
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return name


PARTS: dict[PartKind, dict[str, Part]] = {
    "encoder": {
        "two-branch": Part(
            "cxrgen.models.hou.two_branch_encoder:TwoBranchEncoder",
            needs=(MLC,),
            gives=("observations", "mesh"),
        ),
        "cnn": Part("cxrgen.models.cnn_encoder:CnnEncoder", gives=("regions",)),
        "per-view": Part("cxrgen.models.cnn_encoder:PerViewEncoder", gives=("regions",)),
        "tagging": Part("cxrgen.models.baselines.coatt:TaggingEncoder", gives=("regions", "mesh")),
        "multi-view": Part(
            "cxrgen.models.baselines.mvh:MultiViewEncoder",
            gives=("regions", "observations", "mesh"),
        ),
    },
    "decoder": {
        "hierarchical": Part(
            "cxrgen.models.hou.hierarchical_decoder:HierarchicalDecoder", ("observations", "mesh")
        ),
        "cnn-rnn": Part("cxrgen.models.baselines.cnn_rnn:CnnRnnDecoder"),
        "lrcn": Part("cxrgen.models.baselines.lrcn:LrcnDecoder"),
        "adaatt": Part("cxrgen.models.baselines.adaatt:AdaAttDecoder", ("regions",)),
        "att2in": Part("cxrgen.models.baselines.att2in:Att2inDecoder", ("regions",)),
        "coatt": Part("cxrgen.models.baselines.coatt:CoAttDecoder", ("regions", "mesh")),
        "mvh": Part("cxrgen.models.baselines.mvh:MvhDecoder", ("regions", "mesh")),
        "nlgr": Part("cxrgen.models.baselines.nlgr:NlgrDecoder", ("regions",)),
        "hrgr-generation": Part("cxrgen.models.hrgr.decoders:GenerationDecoder", ("regions",)),
        "hrgr-hybrid": Part("cxrgen.models.hrgr.decoders:HybridDecoder", ("regions", TEMPLATES)),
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

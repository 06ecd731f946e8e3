"""The table of parts that a system can name. It imports none of them until asked."""

from cxrgen.plugins.part import Part, PartKind

# What the workflow prepares for a part that needs it. Any other need is a field of the Encoding.
MLC, TEMPLATES, DISCRIMINATORS, LABELER = "mlc", "templates", "discriminators", "labeler"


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

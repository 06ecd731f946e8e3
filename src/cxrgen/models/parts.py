"""The parts that a network can name. It imports none of them until asked."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from cxrgen.plugins.part import Part, PartKind
from cxrgen.settings_base import Settings

# What the workflow prepares for a part that needs it. Any other need is a field of the Encoding.
MLC, TEMPLATES, DISCRIMINATORS, LABELER = "mlc", "templates", "discriminators", "labeler"
# A decoder that needs this learns its own embeddings of the vocabulary, and not from word2vec.
VOCABULARY = "vocabulary"
LANGUAGE_MODEL = "language model"  # It brings its own vocabulary.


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
        "patches": Part("cxrgen.models.transformer.encoders:PatchEncoder", gives=("regions",)),
        "transformer": Part(
            "cxrgen.models.transformer.encoders:TransformerEncoder", gives=("regions",)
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
        "transformer": Part(
            "cxrgen.models.transformer.plain:TransformerDecoder", ("regions", VOCABULARY)
        ),
        "r2gen": Part("cxrgen.models.transformer.r2gen:R2GenDecoder", ("regions", VOCABULARY)),
        "gpt2": Part("cxrgen.models.transformer.gpt2:Gpt2Decoder", ("regions", LANGUAGE_MODEL)),
    },
    "reward": {
        "adversarial": Part(
            "cxrgen.methods.reinforced.adversarial_reward:AdversarialReward",
            needs=(DISCRIMINATORS, LABELER),  # The labeler only measures the reward.
            options=("fluency_weight",),
        ),
        "cider-clinical": Part(
            "cxrgen.methods.reinforced.clinical_reward:CiderClinicalReward",
            needs=(LABELER,),
            options=("clinical_weight", "baseline_decay"),
        ),
        "cider-increments": Part(
            "cxrgen.methods.reinforced.increment_reward:IncrementReward",
            options=("discount", "greedy_baseline"),
        ),
    },
}


def known_part(kind: PartKind) -> AfterValidator:
    def check(name: str, entry: ValidationInfo) -> str:
        if name not in PARTS[kind] and kind not in entry.data.get("plugged", {}):
            known = ", ".join(PARTS[kind])
            raise ValueError(f"no {kind} is called '{name}'; choose from {known} or a plug-in's")
        return name

    return AfterValidator(check)


class NamesParts(Settings):
    """Settings with fields that name parts, each field called after its kind."""

    # Those that come from `plugins`, with their own settings. The loader fills this in.
    plugged: dict[PartKind, Part] = Field(default={})

    def part(self, kind: PartKind) -> Part:
        return self.plugged.get(kind) or PARTS[kind][getattr(self, kind)]

    @property
    def parts(self) -> list[Part]:
        return [self.part(kind) for kind in PARTS if kind in type(self).model_fields]

    @property
    def plugin_settings(self) -> dict[str, Any]:
        return {name: value for part in self.parts for name, value in part.settings.items()}

    def needs(self, what: str) -> bool:
        return any(what in part.needs for part in self.parts)


class NetworkParts(NamesParts):
    encoder: Annotated[str, known_part("encoder")] = "two-branch"
    decoder: Annotated[str, known_part("decoder")] = "hierarchical"

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        encoder, decoder = self.parts
        met = (*encoder.gives, TEMPLATES, VOCABULARY, LANGUAGE_MODEL)
        if lacking := [need for need in decoder.needs if need not in met]:
            raise ValueError(
                f"the decoder '{self.decoder}' reads {' and '.join(lacking)}, "
                f"which the encoder '{self.encoder}' does not give"
            )
        return self

"""The parts that a system can name. It imports none of their networks until asked.

Code that trains reaches a part, and the class of its settings, only through `PARTS`. So a new
line retrains nothing, and an edit of one part retrains only its users.

To add a decoder, an encoder or a reward:

1. Write its classes, as in a plug-in, in a new file of this package.
2. Declare any settings in `part_settings.py`, as a subclass of `PartSettings`. Its code reads them
   as `DeepSettings.within(blueprint.settings).deep_layers`. Reading an undeclared one is an error.
3. Give it a line in `PARTS`, such as
   `"deep": BuiltIn("cxrgen.models.deep:DeepDecoder", declares=(declared.DeepSettings,))`.
   A `TopicDecoder` also declares `StopSettings`, and has the loss `stop`.
4. Give each new setting a line in config.yaml, which lists every default.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from cxrgen.models import part_settings as declared
from cxrgen.models.part_settings import joined
from cxrgen.plugins.part import Part, PartKind
from cxrgen.settings_base import Settings

S = TypeVar("S", bound=Settings)
NETWORK = ("encoder", "decoder")  # The kinds of part whose settings stand under `generator`.

# What the workflow prepares for a part that needs it. Any other need is a field of the Encoding.
MLC, TEMPLATES, DISCRIMINATORS, LABELER = "mlc", "templates", "discriminators", "labeler"
VOCABULARY = "vocabulary"  # The decoder learns its embeddings from scratch, without word2vec.
LANGUAGE_MODEL = "language model"  # The decoder's vocabulary is that of a pretrained model.


@dataclass(frozen=True)
class BuiltIn(Part):
    declares: tuple[type[Settings], ...] = ()  # All that it reads beside the shared settings.
    losses: tuple[str, ...] = ()  # The terms of its loss, beside `word`, that a user can weigh.


PARTS: dict[Any, dict[str, BuiltIn]] = {
    "encoder": {
        "two-branch": BuiltIn(
            "cxrgen.models.hou.two_branch_encoder:TwoBranchEncoder",
            needs=(MLC,),
            gives=("observations", "mesh"),
        ),
        "cnn": BuiltIn("cxrgen.models.cnn_encoder:CnnEncoder", gives=("regions",)),
        "per-view": BuiltIn("cxrgen.models.cnn_encoder:PerViewEncoder", gives=("regions",)),
        "tagging": BuiltIn(
            "cxrgen.models.baselines:TaggingEncoder", gives=("regions", "mesh"), losses=("concept",)
        ),
        "multi-view": BuiltIn(
            "cxrgen.models.baselines:MultiViewEncoder",
            gives=("regions", "observations", "mesh"),
            losses=("concept", "disagreement"),
        ),
        "patches": BuiltIn("cxrgen.models.transformer.encoders:PatchEncoder", gives=("regions",)),
        "transformer": BuiltIn(
            "cxrgen.models.transformer.encoders:TransformerEncoder",
            gives=("regions",),
            declares=(declared.TransformerEncoderSettings,),
        ),
    },
    "decoder": {
        "hierarchical": BuiltIn(
            "cxrgen.models.hou.hierarchical_decoder:HierarchicalDecoder",
            needs=("observations", "mesh"),
            declares=(declared.StopSettings,),
            losses=("stop",),
        ),
        "cnn-rnn": BuiltIn("cxrgen.models.baselines:CnnRnnDecoder"),
        "lrcn": BuiltIn("cxrgen.models.baselines:LrcnDecoder", declares=(declared.LrcnSettings,)),
        "adaatt": BuiltIn("cxrgen.models.baselines:AdaAttDecoder", needs=("regions",)),
        "att2in": BuiltIn("cxrgen.models.baselines:Att2inDecoder", needs=("regions",)),
        "coatt": BuiltIn(
            "cxrgen.models.baselines:CoAttDecoder",
            needs=("regions", "mesh"),
            declares=(declared.StopSettings, declared.CoAttSettings),
            losses=("stop",),
        ),
        "mvh": BuiltIn(
            "cxrgen.models.baselines:MvhDecoder",
            needs=("regions", "mesh"),
            declares=(declared.StopSettings,),
            losses=("stop",),
        ),
        "nlgr": BuiltIn(
            "cxrgen.models.baselines:NlgrDecoder",
            needs=("regions",),
            declares=(declared.StopSettings,),
            losses=("stop",),
        ),
        "hrgr-generation": BuiltIn(
            "cxrgen.models.hrgr:GenerationDecoder",
            needs=("regions",),
            declares=(declared.StopSettings, declared.HrgrSettings),
            losses=("stop",),
        ),
        "hrgr-hybrid": BuiltIn(
            "cxrgen.models.hrgr:HybridDecoder",
            needs=("regions", TEMPLATES),
            declares=(declared.StopSettings, declared.HrgrSettings),
            losses=("stop", "template"),
        ),
        "transformer": BuiltIn(
            "cxrgen.models.transformer.words:TransformerDecoder",
            needs=("regions", VOCABULARY),
            declares=(declared.TransformerDecoderSettings,),
        ),
        "r2gen": BuiltIn(
            "cxrgen.models.transformer.r2gen:R2GenDecoder",
            needs=("regions", VOCABULARY),
            declares=(declared.R2GenSettings,),
        ),
        "gpt2": BuiltIn(
            "cxrgen.models.transformer.gpt2:Gpt2Decoder",
            needs=("regions", LANGUAGE_MODEL),
            declares=(declared.Gpt2Settings,),
        ),
    },
    "reward": {
        "adversarial": BuiltIn(
            "cxrgen.methods.reinforced.rewards:AdversarialReward",
            needs=(DISCRIMINATORS,),
            declares=(declared.FluencySettings,),
        ),
        "cider-clinical": BuiltIn(
            "cxrgen.methods.reinforced.rewards:CiderClinicalReward",
            needs=(LABELER,),
            declares=(declared.ClinicalSettings, declared.MovingBaselineSettings),
        ),
        "cider-increments": BuiltIn(
            "cxrgen.methods.reinforced.rewards:IncrementReward",
            declares=(declared.IncrementSettings,),
        ),
    },
    # The rewards of the method `reinforced-plus`.
    "plus reward": {
        "adversarial": BuiltIn(
            "cxrgen.methods.plus.rewards:Adversarial", declares=(declared.PlusAdversarialSettings,)
        ),
        "cider-clinical": BuiltIn(
            "cxrgen.methods.plus.rewards:CiderClinical", declares=(declared.ClinicalSettings,)
        ),
    },
    # The class that a network holds if one of its parts has this need.
    "need": {
        MLC: BuiltIn("cxrgen.models.hou.mlc:Mlc"),
        LANGUAGE_MODEL: BuiltIn("cxrgen.models.transformer.pieces:PieceVocabulary"),
    },
}


def built_in(*kinds: str) -> list[BuiltIn]:
    return [part for kind in kinds for part in PARTS[kind].values()]


def extended(base: type[S], parts: Iterable[BuiltIn]) -> type[S]:
    """`base`, with the settings that these parts declare."""
    settings: type[S] = joined(base, *(cls for part in parts for cls in part.declares))
    return settings


def counted_as(chosen: Sequence[Part], *kinds: str) -> list[BuiltIn]:
    """The parts whose settings a system keeps: the chosen ones, or all if one is a plug-in's."""
    ours = [part for part in chosen if isinstance(part, BuiltIn)]
    return ours if len(ours) == len(chosen) else built_in(*kinds)


def narrowed(base: type[S], given: Any, chosen: Sequence[Part], *kinds: str) -> S:
    """Validate the settings of all parts of these kinds, and keep those of the chosen parts."""
    if isinstance(given, Settings):
        given = given.model_dump()
    checked = extended(base, built_in(*kinds)).model_validate(given).model_dump()
    return extended(base, counted_as(chosen, *kinds)).model_validate(checked, extra="ignore")


def loss_terms(parts: Iterable[BuiltIn]) -> list[str]:
    return list(dict.fromkeys(["word", *(term for part in parts for term in part.losses)]))


def known_part(kind: str) -> AfterValidator:
    def check(name: str, entry: ValidationInfo) -> str:
        if name not in PARTS[kind] and kind not in entry.data.get("plugged", {}):
            known = ", ".join(PARTS[kind]) + (" or a plug-in's" if "plugged" in entry.data else "")
            raise ValueError(f"no {kind} is called '{name}'; choose from {known}")
        return name

    return AfterValidator(check)


class NamesParts(Settings):
    """Settings with fields that name parts, each field called after its kind."""

    # Those that come from `plugins`, with their settings. The loader fills this in.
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

    @property
    def classes(self) -> list[Part]:
        """All that its network loads by name."""
        return [*self.parts, *(part for need, part in PARTS["need"].items() if self.needs(need))]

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

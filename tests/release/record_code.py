"""Writes `same_weights` in resources/released_code.json, for the code as it is now.

Run it after an edit that leaves every weight as it was. If an edit changes what a script or class
trains, delete its line from that file instead.
"""

from cxrgen.artifacts.versioned import write_json
from cxrgen.methods.features import FEATURE_CODE
from cxrgen.methods.table import METHODS
from cxrgen.models.backbone_names import network_code
from cxrgen.models.parts import PARTS
from cxrgen.runtime.store.released import RELEASED_CODE, digests_by_name, released_code

RULES = ("fit_model", "train_mlc", "train_discriminators")


def todays_digests():
    lines = [line for table in (METHODS, *PARTS.values()) for line in table.values()]
    parts = [line.location for line in lines]
    parts += [FEATURE_CODE, *network_code("small"), *network_code("owner/name")]
    digests = digests_by_name(RULES, parts)
    return {name: digests[name] for name in released_code()["same_weights"]}


if __name__ == "__main__":
    write_json(released_code() | {"same_weights": todays_digests()}, 1, RELEASED_CODE)

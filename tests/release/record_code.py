"""Writes `same_weights` in resources/released_code.json, for the code as it is now.

Run it after an edit that leaves every weight as it was. If an edit changes what a script or class
trains, delete its line from that file instead.
"""

from cxrgen.artifacts.versioned import write_json
from cxrgen.methods.table import METHODS
from cxrgen.models.parts import PARTS
from cxrgen.runtime.store.released import RELEASED_CODE, digests_by_name, released_code

RULES = ("fit_model", "train_mlc", "train_discriminators")


def todays_digests():
    lines = [line for table in (METHODS, *PARTS.values()) for line in table.values()]
    parts = ["cxrgen.models.backbones:FrozenBackbone", *(line.location for line in lines)]
    digests = digests_by_name(RULES, parts)
    return {name: digests[name] for name in released_code()["same_weights"]}


if __name__ == "__main__":
    write_json(released_code() | {"same_weights": todays_digests()}, 1, RELEASED_CODE)

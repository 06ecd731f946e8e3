"""Plans of the default settings with an overlay."""

from cxrgen import bundle
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.plan import Plan
from cxrgen.planning.supply import Supply

DEFAULTS = read_overlay(bundle.ROOT / "config.yaml")


def plan(**overlay):
    return Plan(load_config(merge(DEFAULTS, overlay)))


def demo_plan(**cohort):
    return plan(cohorts={"demo": cohort})


def lineup(**cohort):
    """Of a cohort with the paper's settings, but for those given."""
    return plan(cohorts={"own": {"source": "iu", **cohort}}).lineups["own"]


def supply(**overlay):
    return Supply(plan(**overlay))


def systems(**overlay):
    """As the demo's cohort configures them."""
    return plan(**overlay).lineups["demo"].configured

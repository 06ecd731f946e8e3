"""What the rules of `grounded` ask of the settings."""

from pathlib import Path

from cxrgen.planning.plan import MaybePath, Plan, Wildcards


def grounded_images(plan: Plan, job: Wildcards) -> list[Path]:
    """Each backbone's features, or the films if there is no backbone."""
    readers = plan.cohort(job).grounded.readers
    return [plan.images(job, *reader) for reader in readers] or [plan.images(job, None)]


def grounded_weights(plan: Plan, job: Wildcards) -> list[MaybePath]:
    return [plan.weights(backbone) for backbone, _ in plan.cohort(job).grounded.readers]

"""A guard against writes to disk."""

import resource
from contextlib import contextmanager


@contextmanager
def no_writing():
    """Within it, neither this process nor its children can write a byte to any file."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

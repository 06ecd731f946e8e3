"""Libraries that only some settings need. Each comes with an extra of pyproject.toml."""

from importlib.util import find_spec

from cxrgen.errors import CxrgenError


def require_extra(library: str, user: str) -> None:
    """The extra has its library's name. Nothing is imported, so planning can ask."""
    if find_spec(library) is None:
        raise CxrgenError(
            f"{user} needs {library}, which is not installed. Install cxrgen again with that "
            f"extra: in a checkout, `pip install '.[{library}]'`."
        )

"""The longest text that is taken for one report."""

from collections.abc import Callable, Iterable

from cxrgen.errors import CxrgenError

# The longest IU report has under 1,500 characters.
MAX_REPORT_CHARACTERS = 50_000


def check_lengths(texts: Iterable[str], place_of: Callable[[int], str]) -> None:
    """Call before any labelling. `place_of` tells the user where the text at an index is."""
    for index, text in enumerate(texts):
        if len(text) > MAX_REPORT_CHARACTERS:
            raise CxrgenError(
                f"{place_of(index)}: the report has {len(text):,} characters, and the limit is "
                f"{MAX_REPORT_CHARACTERS:,}. It may be several reports run together: split it."
            )

"""The one exception that users are meant to read."""


class CxrgenError(Exception):
    """A fault in the input or settings. Its message names the file, the cause and the way out."""

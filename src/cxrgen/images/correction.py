"""Turning, mirroring and inverting a film, none of which loses a pixel."""

from typing import NamedTuple

from PIL import Image, ImageOps

_TURNS = ("", "a quarter turn anticlockwise", "a half turn", "a quarter turn clockwise")


class Correction(NamedTuple):
    """What sets a film right. The steps apply in this order."""

    turns: int = 0  # Quarter turns anticlockwise.
    mirror: bool = False
    invert: bool = False

    def apply(self, grey: Image.Image) -> Image.Image:
        grey = grey.rotate(90 * self.turns, expand=True) if self.turns else grey
        grey = ImageOps.mirror(grey) if self.mirror else grey
        return ImageOps.invert(grey) if self.invert else grey

    def __str__(self) -> str:
        steps = [f"rotated by {_TURNS[self.turns]}"] * bool(self.turns) + ["mirrored"] * self.mirror
        if self.turns == 2 and self.mirror:
            steps = ["flipped top to bottom"]
        return " and ".join(steps + ["inverted"] * self.invert)


UNCHANGED = Correction()

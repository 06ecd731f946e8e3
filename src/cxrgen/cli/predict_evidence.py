"""`cxrgen predict --evidence`: each stated finding's evidence, drawn over the frontal film."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import numpy as np
from PIL import Image

from cxrgen.artifacts.atomic import atomic_path
from cxrgen.cli.write_errors import writing
from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import trimmed_radiograph
from cxrgen.images.study_films import StudyFilms

if TYPE_CHECKING:
    from cxrgen.methods.interface import Evidence

LONGEST_SIDE = 768
_COLOUR = (255, 140, 0)
_MOST_OPAQUE = 0.55  # The film must show through.


def file_name(text: str) -> str:
    """For a study's id or a finding's name, neither of which may lead out of the folder."""
    return quote(text, safe=" ").replace(".", "%2E")


def draw_evidence(films: StudyFilms, evidence: Mapping[str, "Evidence"], folder: Path) -> None:
    if not evidence:
        return
    film = trimmed_radiograph(films.frontal, LONGEST_SIDE, films.corrections[0]).grey
    film.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    tint, film = Image.new("RGB", film.size, _COLOUR), film.convert("RGB")
    for name, own in evidence.items():
        cells = Image.fromarray(np.rint(255 * _MOST_OPAQUE * own.map).astype(np.uint8))
        drawn = Image.composite(tint, film, cells.resize(film.size, Image.Resampling.BILINEAR))
        with writing(folder, "--evidence"), atomic_path(folder / f"{file_name(name)}.png") as draft:
            drawn.save(draft, "PNG")


def check_evidence_folder(folder: Path) -> None:
    """Pictures of an earlier run would pass for findings of this one."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CxrgenError(f"{folder} is not an empty folder. Choose another --evidence.")

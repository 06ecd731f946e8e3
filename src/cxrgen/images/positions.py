"""How the workflow sets a study's films right, with the verdicts and choices of `cxrgen predict`.

Unlike `predict`, it leaves alone a picture that the recognizer does not know, and a mere doubt.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cxrgen.images.correction import UNCHANGED
from cxrgen.images.schemas import CORRECTIONS, FRONTAL, LATERAL
from cxrgen.images.screening.verdict import FilmVerdict
from cxrgen.images.study_films import choose_films, follow_frontal


@dataclass(frozen=True)
class Placement:
    frontal: Path
    lateral: Path
    verdicts: Mapping[Path, FilmVerdict]  # The verdicts on those two films.
    swapped: bool

    @property
    def corrected(self) -> list[Path]:
        return [path for path, verdict in self.verdicts.items() if verdict.correction != UNCHANGED]

    @property
    def misplaced(self) -> dict[Path, str]:
        """The films that surely lie wrong and have no sure correction, each with the reason."""
        return {
            path: verdict.refusal for path, verdict in self.verdicts.items() if verdict.misplaced
        }

    @property
    def doubtful(self) -> dict[Path, str]:
        """The chest films that `predict` would refuse, or would not read as that view."""
        doubts = {}
        for path, view in {self.lateral: LATERAL, self.frontal: FRONTAL}.items():
            verdict = self.verdicts[path]
            if verdict.refusal and verdict.likelier_view:
                doubts[path] = verdict.refusal
            elif verdict.view not in (view, ""):
                doubts[path] = f"it looks {verdict.view}, and is read as {view}"
        return doubts

    def remarks(self) -> Iterator[str]:
        if self.swapped:
            yield f"{self.frontal} and {self.lateral} are each read as the other's view"
        for path in self.corrected:
            yield f"{path} is {self.verdicts[path].correction} before it is read"
        for path, doubt in self.doubtful.items():
            yield f"{path} is kept, though {doubt}"


def place_films(
    frontal: Path,
    lateral: Path,
    verdicts: Mapping[Path, FilmVerdict],
    study: Mapping[Path, str] | None = None,
) -> Placement:
    """Settle a pair's views. Given all of the `study`'s films and views, choose the pair anew."""
    given = {lateral: LATERAL, frontal: FRONTAL}
    judged = {path: verdicts.get(path, FilmVerdict()) for path in given}
    sound = {path: verdicts[path] for path in study or () if path in verdicts}
    if study and sound:
        chosen = choose_films(study, sound)
        if sound[chosen[0]].view != LATERAL and all(sound[path].likelier_view for path in chosen):
            (frontal, lateral), given, judged = chosen, dict(study), sound
    if choose_films(given, judged) == (lateral, frontal):
        frontal, lateral = lateral, frontal
    used = {frontal: judged[frontal]}
    used[lateral] = follow_frontal(lateral, judged[lateral], judged[frontal])
    return Placement(frontal, lateral, used, (given[frontal], given[lateral]) == (LATERAL, FRONTAL))


def with_placed_films(studies: pd.DataFrame, placements: Mapping[str, Placement]) -> pd.DataFrame:
    """Put each film under the view that it shows, and add the columns of CORRECTIONS."""
    rows = []
    for study, *given in studies[["study_id", FRONTAL, LATERAL]].to_numpy():
        placement, spelling = placements[study], {Path(path): path for path in given}
        films = placement.frontal, placement.lateral
        corrections = (placement.verdicts[film].correction for film in films)
        rows.append(
            [spelling.get(film, str(film)) for film in films]
            + [None if steps == UNCHANGED else list(map(int, steps)) for steps in corrections]
        )
    placed = pd.DataFrame(rows, studies.index, [FRONTAL, LATERAL, *CORRECTIONS])
    return studies.drop(columns=[FRONTAL, LATERAL]).join(placed)


def placement_notes(placements: Collection[Placement]) -> list[str]:
    """A note that counts the corrections. It names no study, so that tables can show it."""
    counts: dict[str, list[object]] = {
        "a turned or inverted film, which was corrected": [p.corrected for p in placements],
        "their views the wrong way round, which was corrected": [p.swapped for p in placements],
        "a film that lies wrong with no sure correction, kept for the given split": [
            p.misplaced for p in placements
        ],
        "a film whose position or view is in doubt, kept as it is": [
            p.doubtful.keys() - p.misplaced.keys() for p in placements
        ],
    }
    found = [f"{what}: {sum(map(bool, flags))}" for what, flags in counts.items() if any(flags)]
    listing = "The cohort's logs/select_studies.log names the films."
    return [f"Studies with {'; with '.join(found)}. {listing}"] if found else []

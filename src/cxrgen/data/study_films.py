"""An import path of an earlier release."""

from cxrgen.images.study_films import StudyFilms, read_study, read_views

__all__ = ["StudyFilms", "read_study", "read_views"]

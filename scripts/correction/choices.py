"""The table behind `by-class`: each classic correction's error on each class of photo."""

from collections.abc import Iterable

import pandas as pd
from numpy.random import Generator

from eigenregions.engine.correct.by_class import KIND, photo_class
from eigenregions.engine.correct.error import method_errors
from eigenregions.engine.correct.subjects import subjects_of
from eigenregions.engine.correct.table import CLASSIC_METHODS
from eigenregions.engine.models.model_file import ModelFile
from scripts.correction.examples import Source
from scripts.correction.simulate import random_cast


def errors_by_class(sources: Iterable[Source], rng: Generator) -> ModelFile:
    """Measure each source as it is and with a cast, under the class that each is taken for."""
    rows = [
        {"class": photo_class(subjects_of(given))}
        | method_errors(given, source.pixels, CLASSIC_METHODS)
        for source in sources
        for given in (source.pixels, random_cast(source.pixels, rng))
    ]
    classes = pd.DataFrame(rows).groupby("class")
    table = classes.mean()
    about = {"classes": list(table.index), "methods": list(table), "photos": list(classes.size())}
    return ModelFile(KIND, {}, {"errors": table.to_numpy()}, about)

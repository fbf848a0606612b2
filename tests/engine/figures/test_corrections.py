import pandas as pd
import pytest

from eigenregions.engine.figures.corrections import errors_answer


@pytest.mark.parametrize(
    ("photos", "second", "uncorrected", "ending"),
    [
        (30, 4, 8, "and 8.00 with no correction."),
        (30, 2.1, 8, "1.50 to 2.50, takes in the error of retinex."),
        (3, 4, 8, "may well be chance."),
        (30, 4, 0, "**auto** comes closest, with 2.00."),
    ],
)
def test_the_answer_claims_no_more_than_was_measured(photos, second, uncorrected, ending):
    errors = {"method": ["auto", "retinex", "none"], "error": [2.0, second, uncorrected]}
    rows = pd.DataFrame(errors).eval("low = error - 0.5\nhigh = error + 0.5").assign(photos=photos)
    assert errors_answer(rows, "none").endswith(ending)

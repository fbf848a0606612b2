import numpy as np

from eigenregions.engine.runtime.kernels import kernel


@kernel
def inverse(value):
    return 1 / value


@kernel
def sum_of_inverses(values):
    total = 0.0
    for value in values:
        total += inverse(value)
    return total


def test_one_signature_serves_strided_and_read_only_arrays():
    values = np.array([1.0, 2.0, 4.0, 8.0])
    assert sum_of_inverses(values) == 1.875
    assert sum_of_inverses(values[::2]) == 1.25
    assert sum_of_inverses(np.frombuffer(values.tobytes())) == 1.875
    assert len(sum_of_inverses._dispatcher.signatures) == 1


def test_infinity_and_nan_keep_their_meaning():
    assert sum_of_inverses(np.array([0.0, 1.0])) == np.inf
    assert np.isnan(sum_of_inverses(np.array([np.nan, 1.0])))

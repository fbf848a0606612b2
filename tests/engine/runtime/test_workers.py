from functools import partial
from itertools import count, islice
from operator import call, neg

import pytest

from eigenregions.engine.runtime.workers import threads


def test_results_come_in_order_from_several_arguments():
    with threads(2) as workers:
        assert list(workers.map(pow, [2, 3, 4], [3, 2, 0])) == [8, 9, 1]


def test_items_are_taken_only_a_little_ahead():
    items = count()
    with threads(2) as workers:
        assert list(islice(workers.map(neg, items), 3)) == [0, -1, -2]
    assert next(items) == 7


@pytest.mark.parametrize("task", [lambda item: item, partial(call, lambda item: item)])
def test_the_tests_refuse_a_closure(task):
    with threads(1) as workers, pytest.raises(AssertionError, match="module-level"):
        workers.map(task, [1])

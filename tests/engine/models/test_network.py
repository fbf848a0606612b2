import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from eigenregions.engine.models.network import Network
from eigenregions.engine.models.network_training import Adam, Recipe
from eigenregions.engine.models.odds import probability


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_network_predicts_as_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(200, 5))
    learner = MLPClassifier((7, 4), max_iter=20, random_state=0).fit(rows, rows[:, 0] > 0)
    layers = zip(learner.coefs_, learner.intercepts_, strict=True)
    network = Network(tuple(np.vstack(pair).T for pair in layers))
    assert np.allclose(probability(network.logits(rows.T)), learner.predict_proba(rows)[:, 1])


def test_a_network_learns_beside_a_constant_feature_and_ignores_rows_of_no_weight():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(500, 40, 2000), np.full(2000, 3)]).astype(np.float32)
    right, counted = rows[:, 0] > 500, np.arange(2000) < 500
    network = Recipe((8,), 200, 0.01).fit(rows, right == counted, counted * 1.0, rng)
    assert ((network.logits(rows.T) > 0) == right).mean() > 0.9


@pytest.mark.parametrize("hidden", [(16,), (12, 6)])
def test_the_descent_takes_scikit_learns_steps(hidden):
    batches = np.random.default_rng(0).normal(size=(30, 40, 5)).astype(np.float32)
    labels = batches[..., 0] * batches[..., 1] > 0
    options = {"alpha": 2.0, "batch_size": 40, "learning_rate_init": 0.003, "shuffle": False}
    learner = MLPClassifier(hidden, random_state=7, **options)
    adam = Adam.start((5, *hidden, 1), penalty=2.0, seed=7)
    rows, unscaled = np.arange(labels.size).reshape(labels.shape), batches.reshape(-1, 5) * 4 + 1
    centre, spread = np.full(5, 1, np.float32), np.full(5, 4, np.float32)
    for part in np.s_[:10], np.s_[10:]:
        learner.partial_fit(batches[part].reshape(-1, 5), labels[part].ravel(), classes=[0, 1])
        adam.descend(unscaled, rows[part], labels[part], centre, spread)
    for ours, *theirs in zip(adam.layers, learner.coefs_, learner.intercepts_, strict=True):
        assert np.allclose(ours, np.vstack(theirs), atol=1e-4)


def test_half_floats_give_the_network_of_their_values():
    rows = np.random.default_rng(0).normal(size=(500, 4)).astype(np.float16)
    half, single = (
        Recipe((8,), 40, 0.01).fit(kept, rows[:, 0] > 0, np.ones(500), np.random.default_rng(1))
        for kept in (rows, rows.astype(np.float32))
    )
    assert all(map(np.array_equal, half.layers, single.layers))

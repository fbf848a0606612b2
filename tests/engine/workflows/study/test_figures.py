"""The stored figures, against the same work done plainly with scikit-learn."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from skimage.measure import block_reduce
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score

from eigenregions.db.workspace import Workspace
from eigenregions.engine.basis.fit import fit
from eigenregions.engine.features.region import FEATURE_NAMES, TABLE_2_FEATURES
from eigenregions.engine.models.gaussian import RIDGE
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.photo_work import open_photos
from eigenregions.engine.workflows.study.plan import pinned_sources


def on_grid(inside):
    return block_reduce(inside, 8, np.mean).ravel()


def opened(workspace, run_id=1):
    photos, sources = pinned_sources(workspace, run_id)
    return photos, open_photos(workspace, sources)


def one(table, **keys):
    (index,) = table.index[(table[list(keys)] == list(keys.values())).all(axis=1)]
    return table.loc[index]


@pytest.mark.parametrize("matching", ["majority", "any", "union"])
def test_distance_and_fit(imported, study, matching):
    found = study(imported, classes=["sky"], matching=matching, folds=2)
    human, automatic, fits = [], [], []
    for photo in opened(imported)[1]:
        truth, regions = photo.truth("sky"), photo.segmentation("kmeans").regions
        if (truth == 1).mean() < 0.01:
            continue
        masks = [regions == number for number in np.unique(regions[truth == 1])]
        if matching != "any":
            masks = [m for m in masks if (truth[m] == 1).sum() > (truth[m] == 0).sum()]
        if matching == "union" and masks:
            masks = [np.any(masks, axis=0)]
        human.append(on_grid(truth == 1))
        automatic += map(on_grid, masks)
        fits.append(fit(regions, truth))
    reference, other = PCA().fit(human), PCA().fit(automatic)
    shared = min((pca.explained_variance_ > 1e-11).sum() for pca in (reference, other))
    angles = np.full(reference.n_components_, 90.0)
    cosines = np.vecdot(reference.components_[:shared], other.components_[:shared])
    angles[:shared] = np.degrees(np.arccos(np.abs(cosines)))

    row = one(found["distances"], **{"class": "sky"}, reference="human", segmenter="kmeans")
    assert row["distance"] == pytest.approx(reference.explained_variance_ratio_ @ angles)
    score = one(found["scores"], segmenter="kmeans")
    assert (score["fit"], score["photos"]) == (pytest.approx(np.mean(fits)), len(fits))
    assert score["low"] < score["fit"] < score["high"]
    assert one(found["scores"], segmenter="human")["fit"] == 1
    assert one(found["scores"], segmenter="grid")["verdict"] == "behind"


def test_table_2_is_refitted_without_the_held_out_fold(imported, study):
    rates = study(imported, classes=["vegetation"], segmenters=["kmeans"], folds=4)["rates"]
    photos, work = opened(imported)
    rows = []
    for fold, photo in zip(photos["fold"], work, strict=True):
        truth, own = photo.truth("vegetation"), photo.segmentation("kmeans")
        for number, features in enumerate(own.features):
            inside = own.regions == number
            label = next((side for side in (0, 1) if (truth[inside] == side).mean() > 0.5), -1)
            chosen = [features[FEATURE_NAMES.index(name)] for name in TABLE_2_FEATURES]
            rows.append((fold, label, np.array(chosen, float), on_grid(inside)))
    folds, labels, features, coverages = map(np.array, zip(*rows, strict=True))

    for kind in ("none", "general", "specific"):
        predicted = np.zeros(len(labels), bool)
        for fold in range(4):
            training, described = folds != fold, features
            if kind != "none":
                pca = PCA(10).fit(coverages[training & ((labels == 1) | (kind == "general"))])
                described = np.hstack([features, pca.transform(coverages)])
            described = described / described[training & (labels >= 0)].std(axis=0, ddof=1)
            no, yes = (
                np.log(len(side))
                + multivariate_normal.logpdf(
                    described, side.mean(0), np.cov(side.T) + RIDGE * np.eye(side.shape[1])
                )
                for side in (described[training & (labels == label)] for label in (0, 1))
            )
            predicted[~training] = (yes > no)[~training]
        expected = balanced_accuracy_score(labels[labels >= 0], predicted[labels >= 0])
        assert one(rates, segmenter="kmeans", eigenregions=kind)["rate"] == pytest.approx(expected)
    best = one(rates, segmenter="best", eigenregions="specific")
    assert (best["chosen"], best["rate"]) == ("kmeans (4 of 4)", pytest.approx(expected))


def test_real_photos_give_the_expected_figures(shared, tmp_path, study):
    workspace = Workspace(tmp_path / "real")
    import_paths(workspace, [shared / "photos"])
    found = study(workspace)
    assert found["classes"]["photos"].tolist() == pytest.approx([463, 551, 426], abs=8)
    assert found["classes"]["position_score"].tolist() == pytest.approx([0.87, 0.56, 0.8], abs=0.03)
    fits = found["scores"].groupby("segmenter")["fit"].agg(list)
    assert fits["human"] == [1, 1, 1]
    assert fits["grid"] == pytest.approx([0.29, 0.25, 0.12], abs=0.015)
    assert fits["kmeans"] == pytest.approx([0.79, 0.5, 0.43], abs=0.03)

    photos = opened(workspace)[1]
    for name, expected in {"sky": 0.3, "vegetation": 0.32, "skin": 0.16}.items():
        truths = [truth for p in photos if ((truth := p.truth(name)) == 1).mean() >= 0.01]
        others = [(truth == 1).astype(np.int32) for truth in truths[1:] + truths[:1]]
        assert np.mean(list(map(fit, others, truths))) == pytest.approx(expected, abs=0.04)

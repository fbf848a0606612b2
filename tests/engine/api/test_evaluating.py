import numpy as np
import pytest
from PIL import Image
from skimage.metrics import variation_of_information
from sklearn import metrics

import eigenregions as er
from tests.engine.workflows.evaluate.streets import write_streets

CLASSES = {0: "background", 1: "a", 2: "b", 3: "c", 4: "never there", 255: "void"}
NAMES = ["other", "a", "b", "c", "never there"]


def blocks(random, values, side=6):
    return random.choice(values, (side, side)).repeat(4, 0).repeat(5, 1).astype(np.uint8)


def spoiled(random, masks, share, values=(0, 1, 2, 3)):
    return [
        np.where(blocks(random, np.arange(100)) < 100 * share, blocks(random, values), m % 255)
        for m in masks
    ]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def truths(random):
    return [blocks(random, [0, 1, 1, 2, 3, 255]) for _ in range(24)]


def row(result, segmenter, name="mean"):
    return result.scores.set_index(["segmenter", "class"]).loc[segmenter, name]


def save(folder, maps):
    folder.mkdir(parents=True)
    for number, values in enumerate(maps):
        Image.fromarray(values).save(folder / f"p{number}.png")
    return folder


def test_scores_and_confusion_equal_scikit_learns(random, truths):
    models = {
        "good": spoiled(random, truths, 0.1),
        "wild": spoiled(random, truths, 0.6, (0, 1, 4, 255)),
    }
    result = er.evaluate(truths, models, classes=CLASSES)
    known = np.array(truths) != 255
    for name, maps in models.items():
        pair = np.array(truths)[known], np.array(maps)[known]
        held = [value for value in range(5) if value in pair[0] or value in pair[1]]
        scores = {
            "pooled_iou": metrics.jaccard_score, "dice": metrics.f1_score,
            "precision": metrics.precision_score, "recall": metrics.recall_score,
        }  # fmt: skip
        for column, score in scores.items():
            expected = score(*pair, labels=held, average=None, zero_division=0)
            ours = [row(result, name, NAMES[value])[column] for value in held]
            assert np.nan_to_num(ours) == pytest.approx(expected, abs=1e-12)
            assert row(result, name)[column] == pytest.approx(expected.mean(), abs=1e-12)
        cells = result.confusion.set_index(["segmenter", "class", "predicted"])["pixels"]
        assert cells[name, "a", "other"] == np.sum((pair[0] == 1) & (pair[1] == 0))
        assert cells[name].sum() == known.sum()
    assert [row(result, name)["verdict"] for name in models] == ["best", "behind"]
    assert result.scores.query("`class` == 'never there'")["verdict"].isna().all()
    assert result.photos["segmenter"].iloc[0] == "wild"


def test_one_model_changes_no_number_of_another(random, truths):
    full, part = spoiled(random, truths, 0.3), spoiled(random, truths, 0.2, (4, 255))
    part[:8] = [None] * 8
    columns = ["pooled_iou", "low", "high", "dice", "boundary_f", "photos"]
    with pytest.warns(UserWarning, match="part: 8 maps missing. It is scored on 16 of 24"):
        together = er.evaluate(truths, {"full": full, "part": part}, classes=CLASSES)
    for name, masks, maps in ("full", truths, full), ("part", truths[8:], part[8:]):
        alone = er.evaluate(masks, {name: maps}, classes=CLASSES)
        assert list(row(alone, name)[columns]) == pytest.approx(list(row(together, name)[columns]))


def test_leaving_out_photos_does_not_win(random, truths):
    models = {"honest": spoiled(random, truths, 0.1), "picky": [*truths[:12], *[None] * 12]}
    with pytest.warns(UserWarning, match="12 of 24"):
        result = er.evaluate(truths, models, classes=CLASSES)
    assert row(result, "picky")[["pooled_iou", "verdict", "photos"]].tolist() == [1, "behind", 12]
    assert row(result, "honest")["verdict"] == "best"


def test_equal_models_are_tied_and_nothing_found_has_no_winner(truths):
    result = er.evaluate(truths, {"x": truths, "y": truths}, classes=CLASSES)
    assert [row(result, name)["verdict"] for name in "xy"] == ["best", "tied"]
    void = [np.full_like(mask, 255) for mask in truths]
    result = er.evaluate(truths, {"x": void, "y": void}, classes=CLASSES)
    assert result.scores["verdict"].isna().all()
    assert "No model finds any class" in repr(result)


def test_bad_files_are_named_and_counted(truths, tmp_path):
    masks, maps = save(tmp_path / "masks", truths), save(tmp_path / "net", truths)
    (maps / "p0.png").rename(maps / "stranger.png")
    (maps / "p1.png").write_bytes(b"\x89PNG")
    Image.fromarray(truths[2].T.copy()).save(maps / "p2.png")
    Image.fromarray(np.where(truths[3] == 1, 77, truths[3])).save(maps / "p3.png")
    Image.fromarray(truths[4].repeat(2, 0).repeat(2, 1)).save(maps / "p4.png")
    Image.fromarray(np.full_like(truths[5], 99)).save(masks / "p5.png")
    with pytest.warns(UserWarning, match="scored on 20 of 23"):
        result = er.evaluate(masks, [maps, masks], classes=CLASSES)
    problems = result.problems.fillna("")
    assert sorted(map(tuple, problems[["segmenter", "photo", "kind"]].to_numpy())) == [
        ("", "p5", "unreadable"),
        ("net", "", "extra"),
        ("net", "p0", "missing"),
        ("net", "p1", "unreadable"),
        ("net", "p2", "another shape"),
        ("net", "p3", "outside the legend"),
    ]
    assert all(word in " ".join(problems["message"]) for word in ("stranger.png", "77", "99"))
    assert any("1 map of net had another size" in note for note in result.notes)
    wrong = result.photos.query("wrong_share > 0")
    assert wrong[["photo", "worst_class"]].to_numpy().tolist() == [["p3", "a"]]


@pytest.mark.parametrize(("shift", "side"), [(1, "higher"), (-1, "lower")])
def test_a_shift_by_one_is_noticed(random, truths, shift, side):
    maps = [each.astype(int) + shift for each in spoiled(random, truths, 0.2)]
    with pytest.warns(UserWarning, match=f"net looks shifted by one.*one {side}"):
        er.evaluate(truths, {"net": maps}, classes=CLASSES)
    assert er.evaluate(truths, spoiled(random, truths, 1), classes=CLASSES).notes == []


def test_two_swapped_classes_are_noticed(random):
    masks = [blocks(random, [0, 1]) for _ in range(3)]
    with pytest.warns(UserWarning, match="other and sky swapped"):
        er.evaluate(masks, [1 - mask for mask in masks], classes=["other", "sky"])
    rare = [np.eye(9, dtype=int)]
    assert er.evaluate(rare, [np.ones((9, 9), int)], classes=["other", "sky"]).notes == []


def test_the_worst_model_does_not_win_by_a_swapped_legend(random):
    masks = [blocks(random, [0, 1]) for _ in range(20)]
    shares = {"good": 0.02, "poor": 0.2}
    maps = {name: 1 - np.array(spoiled(random, masks, s, (0, 1))) for name, s in shares.items()}
    with pytest.warns(UserWarning, match="swapped"):
        result = er.evaluate(masks, maps, classes=["other", "sky"], tags=["a"] * 20)
    assert result.scores["verdict"].isna().all()
    assert result.breakdown()["verdict"].isna().all()
    assert "no verdict" in repr(result)


def test_a_folders_own_legend_is_kept(truths, tmp_path):
    maps = save(tmp_path / "net", [mask % 255 + 1 for mask in truths])
    (maps / "classes.csv").write_text("value,class\n1,other\n2,a\n3,b\n4,c\n")
    result = er.evaluate(save(tmp_path / "masks", truths), maps, classes=CLASSES)
    assert row(result, "net")["pooled_iou"] == 1


def test_checkpoints_of_one_name_go_by_their_parents(truths, tmp_path):
    folders = [save(tmp_path / run / "out", truths) for run in ("r1", "r2")]
    result = er.evaluate(folders[0], folders, classes=CLASSES)
    assert list(result.scores["segmenter"].unique()) == ["r1/out", "r2/out"]


def test_error_eigenregions_lie_where_the_errors_do():
    masks, maps = np.ones((12, 60, 80), int), np.ones((12, 60, 80), int)
    maps[::2, :10, :10] = 0
    result = er.evaluate(masks, {"x": maps, "y": masks}, classes=["road", "sky"])
    corner = np.zeros((6, 8))
    corner[0, 0] = 1
    for subject in ("sky", "missed"), ("road", "invented"):
        mean, components, shares = result.error_eigenregions("x", *subject)
        np.testing.assert_allclose([2 * mean, *components], [corner, corner], atol=1e-9)
        assert shares.tolist() == [1]
    assert result.error_eigenregions("y", "sky", less="x")[0][0, 0] == -0.5
    result.plot_errors("sky").to_dict()


def test_tags_break_the_scores_down_and_groups_count_once(random, truths):
    maps = [*truths[:12], *spoiled(random, truths[12:], 0.5)]
    tags = ["day"] * 12 + [["night", "wet"]] * 12
    result = er.evaluate(truths, maps, classes=CLASSES, tags=tags, groups=np.arange(24) // 12)
    parts = result.breakdown().query("`class` == 'mean'").set_index("tag")["pooled_iou"]
    night = row(er.evaluate(truths[12:], maps[12:], classes=CLASSES), "prediction")
    assert dict(parts) == {"day": 1, "night": night["pooled_iou"], "wet": night["pooled_iou"]}
    assert result.scores["low"].isna().all()
    assert night["low"] < night["pooled_iou"] < night["high"]


def test_a_pattern_groups_the_frames_of_a_video(random, truths):
    maps = spoiled(random, truths, 0.3)
    names = [f"video{number // 2}_{number}" for number in range(24)]
    named = (dict(zip(names, each, strict=True)) for each in (truths, maps))
    found = er.evaluate(next(named), {"prediction": next(named)}, classes=CLASSES, groups="^[^_]+")
    given = er.evaluate(truths, maps, classes=CLASSES, groups=np.arange(24) // 2)
    alone = er.evaluate(truths, maps, classes=CLASSES)
    lows = [row(result, "prediction")["low"] for result in (found, given, alone)]
    assert lows[0] == pytest.approx(lows[1])
    assert lows[0] != pytest.approx(lows[2])


def test_regions_equal_the_libraries_and_the_definitions(random):
    people = [[blocks(random, range(5), 3) for _ in range(count)] for count in (2, 3)]
    ours = [blocks(random, range(7), 3) for _ in people]
    values = er.evaluate(people, {"x": ours}).scores.set_index("measure")["value"]

    def mean(measure):
        photos = zip(ours, people, strict=True)
        return np.mean([np.mean([measure(a.ravel(), b.ravel()) for b in bs]) for a, bs in photos])

    def covering(a, b):
        best = [
            max(metrics.jaccard_score(b == g, a == s) for s in set(a)) * np.mean(b == g)
            for g in set(b)
        ]
        return sum(best)

    assert values["pri"] == pytest.approx(mean(metrics.rand_score))
    assert values["vi"] == pytest.approx(mean(lambda a, b: variation_of_information(a, b).sum()))
    pooled = [
        covering(a.ravel(), b.ravel()) for a, bs in zip(ours, people, strict=True) for b in bs
    ]
    assert values["covering"] == pytest.approx(np.mean(pooled))
    matrix = metrics.cluster.contingency_matrix
    assert values["asa"] == pytest.approx(mean(lambda a, b: matrix(a, b).max(1).sum() / a.size))


@pytest.mark.parametrize(("offset", "recall"), [(2, 1), (3, 0)])
def test_boundary_recall_reaches_two_pixels(offset, recall):
    columns = np.arange(20)[None].repeat(9, 0)
    scores = er.evaluate([columns > 8], [columns > 8 + offset]).scores.set_index("measure")
    assert scores["value"]["boundary_recall"] == recall


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"predictions": {"x": [np.zeros((4, 4))]}}, "1 maps for 2 masks"),
        ({"predictions": {}}, "empty"),
        ({"predictions": {"x": "nowhere"}}, "no such folder"),
        ({"predictions": {"x": "slic"}}, "needs the photos"),
        ({"predictions": np.zeros((4, 4))}, "Put a single one in a list"),
        ({"predictions": [np.zeros((3, 4, 4))] * 2}, "one number a pixel"),
        ({"classes": {"sky": 0}}, "a name to each value"),
        ({"classes": {1: "sky"}}, "not in the legend: value 0"),
        ({"tags": ["a"]}, "an item for each mask"),
        ({"groups": iter("ab")}, "an item for each mask"),
    ],
)
def test_arguments_that_cannot_work_are_refused(arguments, message):
    masks = [np.zeros((4, 4), int)] * 2
    with pytest.raises(er.InputError, match=message):
        er.evaluate(masks, **{"predictions": masks, "classes": ["sky"]} | arguments)


def test_the_berkeley_benchmarks_published_figures(shared):
    scores = er.evaluate(shared / "regions/check", shared / "regions/check/segs").scores
    published = {
        "covering": [0.6200, 0.6540, 0.6034, 0.6100, 0.5312],
        "pri": [0.8269, 0.7737, 0.6928, 0.7013, 0.6113],
        "vi": [1.5409, 1.3688, 1.5377, 1.5000, 1.7634],
    }
    for measure, values in published.items():
        assert scores["value"][scores["measure"] == measure].tolist() == pytest.approx(
            values, abs=1e-3
        )


def test_leaving_out_the_photos_that_lack_a_class_does_not_win_it(random):
    masks = [blocks(random, [0, 1] if number % 2 else [0]) for number in range(40)]
    maps = [mask | blocks(random, [0, 0, 0, 1]) for mask in masks]
    picky = [each if number % 2 else None for number, each in enumerate(maps)]
    with pytest.warns(UserWarning, match="20 of 40"):
        result = er.evaluate(masks, {"honest": maps, "picky": picky}, classes=["other", "sky"])
    assert row(result, "honest", "sky")[["verdict", "gap"]].tolist() == ["best", 0]


def test_cutting_finer_wins_no_verdict(random):
    masks = [blocks(random, range(9), 3) for _ in range(12)]
    stripes = np.arange(15)[None].repeat(12, 0) % 2
    maps = {
        "fair": [np.roll(mask, 1, axis=0) for mask in masks],
        "pixels": [np.arange(180).reshape(12, 15)] * 12,
        "stripes": [stripes] * 12,
    }
    scores = er.evaluate(masks, maps).scores.set_index(["measure", "segmenter"])
    assert scores["verdict"]["covering"].tolist() == ["best", "behind", "behind"]
    assert scores["value"]["asa", "pixels"] == 1
    assert scores["verdict"]["asa"].isna().all()
    assert scores["regions_per_photo"]["asa", "stripes"] == 15


def test_equal_models_are_level_on_few_photos(truths):
    result = er.evaluate(truths[:3], {"x": truths[:3], "y": truths[:3]}, classes=CLASSES)
    assert "x and y are level" in repr(result)


def test_a_workspace_evaluates_by_name_and_keeps_the_result(tmp_path):
    workspace, folder = er.Workspace(tmp_path / "workspace"), write_streets(tmp_path, 4)
    workspace.import_photos(folder / "streets")
    workspace.import_maps(folder / "poor", "poor", classes=folder / "streets/classes.csv")
    result = workspace.evaluate("streets", [folder / "good", "poor"], name="Two", only_tags="val")
    assert list(result.scores["segmenter"].unique()) == ["good", "poor"]
    assert set(result.scores["photos"]) == {2}
    assert workspace.open_evaluation(result.id).scores.equals(result.scores)
    masks = [np.eye(4, dtype=int)]
    assert workspace.evaluate(masks, masks, classes=["a", "b"]).id == workspace.open_evaluation().id
    assert workspace.sql("SELECT name FROM evaluations")["name"][0] == "Two"
    with pytest.raises(er.InputError, match="no evaluation 3"):
        workspace.open_evaluation(3)

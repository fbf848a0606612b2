"""`Workspace` and `Run`."""

import pickle

import altair as alt
import pandas as pd
import pytest

import eigenregions as er
from eigenregions.engine.api.display import notebook_chart

MARKUP = "</script><img src=x onerror=alert(1)>"
CHARTS = "scores distances reconstruction rates eigenregions intervals time subsets"


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studied")
    workspace = er.Workspace(folder / "workspace")
    scenes = er.write_scenes(folder / "scenes", 30)
    imported = workspace.import_photos(scenes, name=MARKUP, rename={"Sky": MARKUP})
    segmenters = {MARKUP: "kmeans:k=4", "grid": "grid"}
    run = workspace.run(classes=MARKUP, segmenters=segmenters, name=MARKUP, folds=2, grid=(4, 3))
    return workspace, imported, run


def test_tables_and_sql_agree(studied):
    workspace, _, run = studied
    assert run.settings["grid_wh"] == (4, 3)
    for query in "SELECT * FROM results.scores WHERE run_id = ?", "FROM scores WHERE run_id = ?":
        assert list(workspace.sql(query, [run.id])["fit"]) == list(run.table("Scores")["fit"])
    assert list(workspace.sql("FROM masks")) == list(workspace.sql("FROM results.masks"))
    assert list(workspace.runs()["status"]) == ["done"]
    assert pickle.loads(pickle.dumps(workspace)).open_run(run.id).name == run.name


@pytest.mark.parametrize("name", CHARTS.split())
def test_each_chart_is_valid_and_keeps_names_inside_its_script(studied, name):
    page = studied[2].figure(name)._repr_mimebundle_()["text/html"]
    assert "vegaEmbed" in page
    assert page.lower().count("</script") == 1


def test_a_chart_of_many_rows_shows_under_altairs_defaults():
    chart = alt.Chart(pd.DataFrame({"x": range(5001)})).mark_tick().encode(x="x")
    with alt.data_transformers.enable("default", max_rows=5000):
        assert len(notebook_chart(chart).to_dict()["datasets"].popitem()[1]) == 5001


def test_results_show_names_as_text(studied):
    for result in *studied, studied[0].tune("grid", MARKUP, trials=2):
        page = result._repr_html_()
        assert "&lt;img src=x" in page
        assert "<img" not in page


def test_segmenters_are_compared_by_their_labels(studied):
    workspace, _, run = studied
    (row,) = workspace.compare((run, "grid"), (run.id, MARKUP)).to_dict("records")
    fits = run.table("scores").set_index("segmenter")["fit"]
    assert row["difference"] == pytest.approx(fits[MARKUP] - fits["grid"])


def test_a_run_picks_photos_and_writes_its_report(studied, tmp_path):
    run = studied[2]
    assert run.pick(MARKUP, 5)["photo"].nunique() == 5
    assert "<svg" in run.write_report(tmp_path / "report.html").read_text("utf-8")


def test_a_report_does_not_replace_a_users_file(studied, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(er.InputError, match="exists already"):
        studied[2].write_report(tmp_path / "index.html")
    assert (tmp_path / "index.html").read_text() == "mine"


def test_sql_takes_a_tables_numbers_as_parameters(studied):
    workspace = studied[0]
    run_id = workspace.runs()["run_id"][0]
    assert workspace.sql("SELECT ? AS n", [run_id])["n"].item() == run_id
    assert workspace.sql("SELECT $n AS n", {"n": run_id})["n"].item() == run_id


def test_a_run_pickles(studied):
    assert pickle.loads(pickle.dumps(studied[2])).table("scores").equals(studied[2].table("scores"))


def test_a_folder_that_cannot_be_made_is_named():
    with pytest.raises(er.WorkspaceError, match="A file is in the way"):
        er.Workspace(f"{__file__}/ws")
    with pytest.raises(er.InputError, match="cannot be written"):
        er.write_scenes(f"{__file__}/scenes", 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda w, r: r.table("score"), "Choose from: .*scores"),
        (lambda w, r: r.figure("distance"), "Choose from: .*distances"),
        (lambda w, r: r.figure("eigenregions", "sea"), "no class 'sea'"),
        (lambda w, r: r.write_report("report.pdf"), "html"),
        (lambda w, r: w.open_run(99), "no run 99"),
        (lambda w, r: w.open_run("1"), "whole number"),
        (lambda w, r: w.sql("SELECT nothing"), "nothing"),
        (lambda w, r: w.sql("SELECT 'a'::INTEGER"), "The query failed"),
        (lambda w, r: w.sql("DELETE FROM main.scores"), "only reads"),
        (lambda w, r: w.sql("SELECT 1; COMMIT"), "one query"),
        (lambda w, r: w.run(grid=(7, 5)), "must divide"),
        (lambda w, r: w.run(fold=3), "no setting 'fold'"),
        (lambda w, r: w.run(folds=1), "Folds must be at least 2"),
        (lambda w, r: w.run(classes="sea"), "'sea'"),
        (lambda w, r: w.run(classes=[1]), "string"),
        (lambda w, r: w.run(datasets="other"), "no data set"),
        (lambda w, r: w.train(datasets="other"), "no data set"),
        (lambda w, r: w.tune("grid", MARKUP, by="iou"), "by must be"),
        (lambda w, r: w.compare(r), "nothing to compare"),
        (lambda w, r: w.compare(r, r, measures="speed"), "measures"),
        (lambda w, r: w.import_photos("missing"), "missing"),
        (lambda w, r: w.import_maps("maps", w.datasets()["name"][0]), "another kind"),
        (lambda w, r: w.import_photos(3), "must be a path"),
        (lambda w, r: er.Workspace(__file__), "is a file"),
        (lambda w, r: er.Workspace(w.folder, jobs=0), "jobs"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(studied, call, cause):
    with pytest.raises(er.InputError, match=cause):
        call(studied[0], studied[2])


def test_an_import_warns_of_what_it_skipped(library, tmp_path):
    folder = er.write_scenes(tmp_path / "more", 2, seed=3)
    (folder / "images/broken.jpg").write_bytes(b"not a picture")
    with pytest.warns(UserWarning, match="broken.jpg") as warned:
        result = library.import_photos(folder)
    assert [warning.filename for warning in warned] == [__file__]
    assert list(result.datasets["new_photos"]) == [2]


def test_imported_maps_are_ranked(library, _imported):
    library.import_maps(_imported.parent / "scenes/masks", "copy")
    scores = library.run(classes="sky", segmenters="copy", analyses="scores").table("scores")
    assert scores.set_index("segmenter")["fit"]["copy"] == pytest.approx(1)


def test_an_interrupted_run_is_resumed_without_its_function_and_can_be_deleted(library):
    def interrupt(stage, done, total):
        if stage == "Segmenting photos" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        er.Workspace(library.folder, progress=interrupt).run(
            classes="sky", segmenters={"mine": lambda image: image[..., 2] > 150}, folds=2
        )
    with pytest.raises(er.InputError, match=r"resume_run\(1\)"):
        library.open_run(1)
    run = library.resume_run(1)
    assert "mine" in set(run.table("scores")["segmenter"])
    library.delete_run(run)
    assert library.runs().empty
    with pytest.raises(er.InputError, match="no run 1"):
        run.table("scores")


def test_a_trained_model_classifies(library, scenes):
    model = library.train(classes="sky")
    assert list(er.classify(scenes[0][0], model=model).scores) == ["sky"]
    assert set(model.report["class"]) == {"sky"}

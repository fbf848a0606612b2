"""``eigenregions segment``: photos in, region numbers out."""

from pathlib import Path
from typing import Annotated

import typer

from engine.commands.console import JobsOption, exit_on_problems, progress_bars, say
from engine.errors import InputError


def _list_segmenters(wanted: bool) -> None:
    if wanted:
        from engine.segmenters.table import SEGMENTERS

        for segmenter in SEGMENTERS.values():
            print(f"{segmenter.name}: {segmenter.summary}")
            for parameter in segmenter.parameters:
                print(f"  {parameter}: {parameter.help}")
        raise typer.Exit


def segment(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Files and folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write STEM.png.")],
    segmenter: Annotated[
        str, typer.Option(metavar="NAME[:key=value,...]", help="Such as kmeans:k=6.")
    ] = "kmeans",
    size: Annotated[str, typer.Option(metavar="WxH", help="The working size.")] = "64x48",
    jobs: JobsOption = None,
    _: Annotated[
        bool,
        typer.Option(
            "--list",
            callback=_list_segmenters,
            is_eager=True,
            help="Show the segmenters and their parameters, and exit.",
        ),
    ] = False,
) -> None:
    """Write each photo's region numbers, at the working size, as a grey PNG."""
    from engine.parallel import threads
    from engine.photos.batch import find_photos, output_paths
    from engine.photos.map_files import save_map
    from engine.photos.read import read_photo, working_image
    from engine.photos.write import encode_png
    from engine.segmenters.table import SegmenterSpec
    from engine.workflows.study.settings import Settings, parse_size

    spec = SegmenterSpec.parse(segmenter)
    size_wh = parse_size(size)
    Settings.checked(size_wh=size_wh, grid_wh=(size_wh[0], 1))  # the same limits as a run's
    found = find_photos(photos, out=out)
    targets = output_paths(found, out, ".png")
    out.mkdir(parents=True, exist_ok=True)

    def write(paths: tuple[Path, Path]) -> str | None:
        source, target = paths
        try:
            regions = spec.segment(working_image(read_photo(source).pixels, size_wh))
            if regions.max() >= 2**16:
                return f"{source}: {regions.max() + 1:,} regions, and a PNG can number only 65,536."
            save_map(target, encode_png(regions))
        except InputError as error:
            return str(error)
        return None

    problems = []
    with threads(jobs) as workers, progress_bars() as progress:
        pairs = zip((photo.path for photo in found), targets, strict=True)
        for done, problem in enumerate(workers.map(write, pairs), 1):
            if problem:
                problems.append(problem)
            progress("Segmenting photos", done, len(found))
    say(f"Wrote the regions of {len(found) - len(problems)} of {len(found)} photos to {out}.")
    exit_on_problems(problems)

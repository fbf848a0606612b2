"""Listing what the user named, without what is excluded or is this program's own output."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate
from os.path import commonpath
from pathlib import Path
from posixpath import basename

from ...errors import InputError
from ...photos.batch import walk
from ...photos.write import is_map
from ..choices import Choices
from ..legends.class_files import Classes
from ..legends.published import read_class_file
from .folder import Folder
from .names import parent, suffix

_WORKSPACE_FILE = "workspace.duckdb"
_TRAINING_RUN = re.compile(r"(^|/)runs/(detect|segment|classify|pose|obb)/")
_TRAINING_PLOT = re.compile(
    r"(confusion_matrix(_normalized)?|(Box|Mask|Pose)?(F1|P|R|PR)_curve|labels_correlogram"
    r"|train_batch\d+|(val|test)_batch\d+_(labels|pred)|tune_(fitness|scatter_plots))\.(png|jpg)"
)
_RUN_RECORDS = ("args.yaml", "opt.yaml", "results.csv")
_PLAINLY_NAMED_PLOTS = ("results.png", "labels.jpg")


@dataclass(frozen=True)
class Listing:
    """The files to plan, and those that were left out.

    Attributes
    ----------
    passed_over
        A file's path inside the folder -> why it was left out.
    skipped
        A message for each inner folder that cannot be read.
    """

    folder: Folder
    passed_over: dict[str, str]
    skipped: list[str]


def list_folder(
    parts: Sequence[Path],
    classes_file: Path | Classes | None,
    choices: Choices,
    keep_our_maps: bool = False,
) -> Listing:
    """List a folder, or the one around several `parts` as if it held only them and its legends.

    Raises
    ------
    InputError
        If the class file cannot be read, or one of the user's patterns matches no file.
    """
    skipped: list[str] = []
    if len(parts) == 1:
        root, files = parts[0], list(walk(parts[0], skipped.append))
    else:
        root, files = _files_around(parts, skipped)
    workspaces = tuple(f"{parent(f)}/" for f in files if f.endswith(f"/{_WORKSPACE_FILE}"))
    excluded = _matching(root, files, choices.exclude, "exclude")
    photos = _matching(root, files, choices.photos, "photos")
    masks = _matching(root, files, choices.masks, "masks")
    by_ultralytics = set() if keep_our_maps else _ultralytics_output(files) - photos - masks
    passed_over = {}
    for file in files:
        if file in excluded:
            passed_over[file] = "excluded"
        elif file.startswith(workspaces):
            passed_over[file] = "part of a workspace"
        elif file in by_ultralytics:
            passed_over[file] = "output of an Ultralytics run"
        elif (
            suffix(file) == ".png"
            and not (keep_our_maps or file in masks)
            and _is_our_map(root / file)
        ):
            passed_over[file] = "a map that Eigenregions wrote"
    folder = Folder(
        root,
        [file for file in files if file not in passed_over],
        read_class_file(classes_file)
        if isinstance(classes_file, Path)
        else classes_file or Classes(),
        choices,
        chosen_photos=photos - masks,
        chosen_masks=masks,
    )
    return Listing(folder, passed_over, skipped)


def _ultralytics_output(files: Sequence[str]) -> set[str]:
    """Return all that lies in its usual folders, and its plots wherever they lie."""
    plots = {file for file in files if _TRAINING_PLOT.fullmatch(basename(file))}
    runs = {parent(file) for file in files if file in plots or basename(file) in _RUN_RECORDS}
    return plots | {
        file
        for file in files
        if _TRAINING_RUN.search(file)
        or (
            basename(file) in _PLAINLY_NAMED_PLOTS
            and (parent(file) in runs or "/runs/" in f"/{file}")
        )
    }


def _is_our_map(path: Path) -> bool:
    try:
        return path.is_file() and is_map(path)
    except OSError:  # reported when it is read
        return False


def _files_around(parts: Sequence[Path], skipped: list[str]) -> tuple[Path, list[str]]:
    if len({part.is_absolute() for part in parts}) > 1 or any(".." in p.parts for p in parts):
        parts = [part.resolve() for part in parts]
    root = Path(commonpath(parts))
    around = Folder(root, sorted(path.name for path in root.iterdir()))
    files = [*(legend.name for legend in around.legends()), *around.settings()]
    for part in parts:
        name = part.relative_to(root).as_posix()
        prefix = "" if name == "." else f"{name}/"
        files += [prefix + file for file in walk(part, skipped.append)] if part.is_dir() else [name]
    return root, list(dict.fromkeys(files))


def _matching(
    root: Path, files: Sequence[str], patterns: Sequence[str], option: str
) -> frozenset[str]:
    """Return the files that match, or lie in a folder that matches, any of `patterns`.

    A pattern starts at `root`; failing that, at the working folder, or at any depth.
    """
    found: set[str] = set()
    for pattern in patterns:
        plain = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
        attempts = [plain, f"*/{plain}"]
        if Path(plain).absolute().is_relative_to(root.absolute()):
            attempts.insert(1, Path(plain).absolute().relative_to(root.absolute()).as_posix())
        for attempt in attempts:
            matches = re.compile(f"{translate(attempt)}|{translate(f'{attempt}/*')}").match
            if matched := list(filter(matches, files)):
                found.update(matched)
                break
        else:
            raise InputError(f"{root}: --{option} {pattern} matches no file there")
    return frozenset(found)

"""Overview: for each class, the best segmenter, how localised it is, and whether it has enough."""

from pages.parts.display import table
from pages.parts.header import header
from pages.parts.runs import pick_run, results

page = header("What did the study find?")
run = pick_run(page)
table("Scores", results(run, "scores"))

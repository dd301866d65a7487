"""`nearkin report`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from nearkin.cli import calls, terminal
from nearkin.cli.calls import CollectionName
from nearkin.cli.experiments import LabelField
from nearkin.errors import UsageError
from nearkin.jobs.reindexing import Progress
from nearkin.operations import experiments
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.outputs import output_file
from nearkin_engine.evaluation.plans import EvaluationPlan, TuningPlan
from nearkin_engine.evaluation.results import Evaluation, Tuning

commands = calls.group()
_AXES = {"dense_weight": (0.1, 0.3, 0.5, 0.8), "vector_size": (16, 64, 128, 256), "epochs": (5, 10, 20)}


@commands.command()
@calls.with_settings
def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")],
    label_field: LabelField = None,
    evaluation: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The output of `evaluate --json`, in place of a new run.")
    ] = None,
    tuning: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The output of `tune --json`, in place of a new run.")
    ] = None,
    max_documents: Annotated[
        int, typer.Option(metavar="N", min=10, max=1_000_000, help="Most documents in a new run.")
    ] = 3000,
    collection: CollectionName = None,
) -> None:
    """Write one self-contained HTML file with a summary, a map, the clusters, the scores and the tuning curves."""
    _check_target(out)
    saved = _read(evaluation, Evaluation, "evaluate"), _read(tuning, Tuning, "tune")
    with (
        calls.existing_database() as database,
        output_file(database.settings, out) as file,
        terminal.progress() as progress,
    ):
        chosen = calls.choose(database, collection)
        found = _complete(database, chosen, label_field, max_documents, *saved, progress)

        from nearkin.report.page import render
        from nearkin.search.live import LiveCollections

        progress("Drawing", 0)
        file.write(render(chosen.name, LiveCollections(database).current(chosen), *found).encode())
    terminal.say(f"Wrote {out}.")


def _check_target(out: Path) -> None:
    """Before the work, which takes minutes."""
    if out.is_dir() or not out.parent.is_dir() or not os.access(out if out.exists() else out.parent, os.W_OK):
        raise UsageError(f"--out: {out} cannot be written. Name a file in a folder that exists and is writable.")
    if out.is_file() and out.stat().st_size and out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--out: {out} exists and is no .html file, so it is not replaced. Choose another name.")


def _read[Finding: (Evaluation, Tuning)](path: Path | None, model: type[Finding], command: str) -> Finding | None:
    try:
        return model.model_validate_json(path.read_bytes()) if path else None
    except ValidationError:
        raise UsageError(f"{path} is not what `nearkin {command} --json` prints. Save that output to it.") from None


def _complete(
    database: Database,
    collection: Collection,
    label: str | None,
    most: int,
    evaluation: Evaluation | None,
    tuning: Tuning | None,
    progress: Progress,
) -> tuple[Evaluation | str, Tuning | str]:
    """Runs what was not given, with the label of what was. A collection too small for that still gets its map."""
    if evaluation and tuning:
        return evaluation, tuning
    from nearkin_engine.evaluation.baselines import Recipe
    from nearkin_engine.evaluation.comparison import evaluate
    from nearkin_engine.evaluation.dataset import TooLittleDataError
    from nearkin_engine.evaluation.tuning import tune

    if label is None and (given := evaluation or tuning):
        label = given.label_field
    options = experiments.options_of(collection)
    dataset = experiments.draw(database, collection, label, most, options.seed)
    try:
        evaluation = evaluation or evaluate(
            dataset, options, EvaluationPlan(), Recipe(), partial(progress, "Evaluating")
        )
        plan = TuningPlan(search="stepwise")
        return evaluation, tuning or tune(dataset, options, plan, _AXES, partial(progress, "Tuning"))
    except TooLittleDataError as error:
        terminal.note(str(error))
        return evaluation or str(error), tuning or str(error)

"""`nearkin evaluate` and `nearkin tune`."""

from functools import partial
from typing import Annotated, Any

import typer

from nearkin.cli import calls, terminal
from nearkin.cli.calls import AsJson, CollectionName
from nearkin.cli.terminal import note, say
from nearkin.errors import UsageError
from nearkin.operations import experiments
from nearkin.report import findings
from nearkin.report.replay import lines as replay_lines
from nearkin_engine.evaluation.plans import EvaluationPlan, Grid, TuningPlan, options_for
from nearkin_engine.options import BuildOptions, RequestOptions

commands = calls.group()

LabelField = Annotated[
    str | None,
    typer.Option(metavar="F", help="The metadata key, or `answer`, that alike documents share. Without it, pairs."),
]
Seed = Annotated[int | None, typer.Option(metavar="N", min=0, max=2**31 - 1, help="Seeds the sample and the splits.")]


@commands.command()
@calls.with_settings
@calls.with_flags(RequestOptions, "overrides", without={"ann", "recall_target"})
@calls.with_flags(EvaluationPlan, "given")
def evaluate(
    given: dict[str, Any],
    overrides: dict[str, Any],
    label_field: LabelField = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Go through the history in order of date, and judge each decision.")
    ] = False,
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """Score the collection's settings beside TF-IDF, LSA and Doc2Vec. Build options apply to this run alone."""
    plan = calls.validated(EvaluationPlan, given)
    if replay and (unused := given.keys() - {"max_documents"}):
        raise UsageError(f"--{min(unused).replace('_', '-')} has no effect with --replay.")
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        options = calls.validated(BuildOptions, experiments.options_of(chosen).model_dump() | overrides)
        if replay:
            with terminal.progress() as report:
                progress = partial(report, "Replaying")
                replayed = experiments.replay(database, chosen, options, label_field, plan.max_documents, progress)
            if as_json:
                terminal.emit_json(replayed)
            else:
                say(*replay_lines(replayed))
            return
        dataset = experiments.draw(database, chosen, label_field, plan.max_documents, options.seed)

    from nearkin_engine.evaluation import comparison
    from nearkin_engine.evaluation.baselines import Recipe

    recipe = Recipe(**options.model_dump(include=overrides.keys() & Recipe.model_fields.keys(), exclude_none=True))
    with terminal.progress() as report:
        found = comparison.evaluate(dataset, options, plan, recipe, partial(report, "Evaluating"))
    if as_json:
        note(*findings.basis(found))
        terminal.emit_json(found)
        return
    say(*findings.basis(found))
    _show(findings.ranking(found))
    if found.clustering:
        _show(findings.clustering(found))
    if found.table:
        _show(_narrowed(findings.by_category(found.table)))


@commands.command()
@calls.with_settings
@calls.with_flags(Grid, "values")
@calls.with_flags(TuningPlan, "given")
def tune(
    given: dict[str, Any],
    values: dict[str, Any],
    label_field: LabelField = None,
    seed: Seed = None,
    apply: Annotated[bool, typer.Option("--apply", help="Keep the winner for later builds.")] = False,
    collection: CollectionName = None,
    as_json: AsJson = False,
) -> None:
    """Try every combination of the values given. With none, walk a default grid one setting at a time."""
    plan = calls.validated(TuningPlan, given)
    axes = calls.validated(Grid, values).model_dump(exclude_defaults=True)
    for name, tried in axes.items():
        for value in tried:
            calls.validated(BuildOptions, options_for({name: value}))
    if plan.metric == "mcc" and label_field is None:
        raise UsageError("--metric mcc compares clusters with labels. Name a label with --label-field.")
    with calls.existing_database() as database:
        chosen = calls.choose(database, collection)
        options = experiments.options_of(chosen)
        if apply:
            calls.announce(database, chosen.name)
        dataset = experiments.draw(
            database, chosen, label_field, plan.max_documents, options.seed if seed is None else seed
        )

        from nearkin_engine.evaluation import tuning

        with terminal.progress() as report:
            found = tuning.tune(dataset, options, plan, axes, partial(report, "Tuning"))
            is_better = bool(found.options) and found.gain.mean > 0
            if apply and is_better:
                experiments.apply(database, chosen, found.options, partial(report, "wait", 0))
    if as_json:
        note(*findings.basis(found))
        terminal.emit_json(found.model_dump() | {"applied": apply and is_better})
    else:
        say(*findings.basis(found))
        _show(findings.trials(found))
        _show(findings.test(found))
        say("", findings.verdict(found))
    if is_better:
        from nearkin.report.summary import flags

        command = f"nearkin index -c {chosen.name}"
        advice = f"To use it: {command} {flags(found.options)}"
        note(f"Later builds use it. Run `{command}` to make one." if apply else advice)


def _narrowed(table: findings.Table) -> findings.Table:
    """A terminal is too narrow for a column to each label, so a row lists its commonest."""
    rows = []
    for label, size, *counts in table.rows:
        commonest = sorted(zip(counts, table.headers[2:], strict=True), key=lambda pair: -int(pair[0]))
        rows.append([label, size, ", ".join(f"{name} {count:,}" for count, name in commonest[:6] if count)])
    return findings.Table(table.caption, [*table.headers[:2], "commonest labels"], rows)


def _show(table: findings.Table) -> None:
    say("", f"{table.caption}:")
    terminal.table(table.headers, table.rows)

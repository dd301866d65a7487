"""The step of a build that trains its predicted keys and fits duplicate mode."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nearkin_engine.decisions.examples import read_examples
from nearkin_engine.decisions.learned import Learned
from nearkin_engine.decisions.links import fit_to_links
from nearkin_engine.decisions.training import train
from nearkin_engine.model.model import Model
from nearkin_engine.records import METADATA_PREFIX, Corpus
from nearkin_engine.results import DuplicateReport, PredictionReport
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.segment import Segment


def learn_decisions(
    corpus: Corpus, model: Model, segment: Segment, keys: Sequence[str], folder: Path, progress: Callable[[], None]
) -> tuple[dict[str, PredictionReport], DuplicateReport | None]:
    """Writes what was learned into the build's folder. It starts afresh in every build, so it follows every
    corrected label and keeps nothing of deleted documents. `progress` may raise to cancel.
    """
    classifiers, reports = {}, {}
    for key in dict.fromkeys(keys):
        field, reports[key] = METADATA_PREFIX + key, PredictionReport(0)
        if examples := read_examples(corpus, segment, model, field, progress):
            classifiers[field], reports[key] = train(examples, model.analyser.options.seed, progress)
    duplication, fitted = fit_to_links(corpus, Snapshot(model, segment, corpus.change), progress) or (None, None)
    Learned(classifiers, duplication).save(folder)
    return reports, fitted

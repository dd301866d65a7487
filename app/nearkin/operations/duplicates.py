"""The groups of duplicates in a collection."""

from nearkin.schemas.duplicates import DuplicateGroup, Duplicates, DuplicatesRequest
from nearkin.search.live import LiveCollection
from nearkin.store import hits

_LABEL_LENGTH = 120


def find_groups(live: LiveCollection, request: DuplicatesRequest) -> Duplicates:
    from nearkin_engine.decisions.groups import groups_of
    from nearkin_engine.search.subset import Subset

    snapshot = live.searcher.snapshot
    subset = Subset.of(snapshot, live.conditions(request.filter))
    groups = groups_of(subset, snapshot.model.encoder, live.decider.duplication, request.min_probability)
    shown = groups[: request.limit]
    openings = hits.openings(live.database, live.collection_id, [group.ids[0] for group in shown], _LABEL_LENGTH)
    return Duplicates(
        groups=[
            DuplicateGroup(
                ids=group.ids, probability=group.probability, label=" ".join(openings.get(group.ids[0], "").split())
            )
            for group in shown
        ],
        total=len(groups),
        documents=len(subset),
        build=live.build_id,
        stale=snapshot.stale,
    )

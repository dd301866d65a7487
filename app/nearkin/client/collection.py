"""All that can be done with a collection. A method's keywords are the fields of the API's request."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import batched
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import orjson
from pydantic import BaseModel

from nearkin import limits
from nearkin.client.backend import Backend, Call, validated
from nearkin.client.records import Documents, as_json, request_bodies
from nearkin.errors import UsageError
from nearkin.schemas.builds import BuildInfo, BuildRequest, Builds, JobInfo
from nearkin.schemas.clusters import ClusterDetail, Clusters, Renaming
from nearkin.schemas.collections import CollectionInfo
from nearkin.schemas.documents import Deleted, Ids, Patch, StoredDocument, Written
from nearkin.schemas.duplicates import Duplicates, DuplicatesRequest
from nearkin.schemas.events import (
    IncidentMembersRequest,
    Incidents,
    IncidentsRequest,
    Stories,
    StoriesRequest,
    StoryMembersRequest,
)
from nearkin.schemas.imports import Account
from nearkin.schemas.listing import Listing, ListingRequest, Members
from nearkin.schemas.map import Map, Places, PlacesRequest
from nearkin.schemas.similar import BatchResponse, FailedQuery, SimilarRequest, SimilarResponse
from nearkin.schemas.topics import TopicMembersRequest, Topics, TopicsRequest
from nearkin.schemas.values import Values, ValuesRequest

type Filter = Mapping[str, Any] | None
type Moment = str | date | None


class SimilarOptions(TypedDict, total=False):
    title: str | None
    id: str | int | None
    k: int
    filter: Filter
    exclude_ids: Sequence[str | int]
    min_score: float | None
    min_confidence: float | None
    exact: bool
    explain: bool
    collapse: bool | Literal["answer"]
    predict: Sequence[str]
    mode: Literal["related", "duplicate"]
    date: Moment
    half_life: float | None


class Period(TypedDict, total=False):
    since: Moment
    until: Moment
    filter: Filter


class StoryOptions(Period, total=False):
    order: Literal["size", "latest"]
    limit: int | None
    offset: int
    max_ids: int


class TopicOptions(TypedDict, total=False):
    filter: Filter
    clusters: int | None
    seed: int


class Collection:
    def __init__(self, backend: Backend, name: str, wait: Callable[[JobInfo], JobInfo]) -> None:
        self._backend, self.name, self._wait = backend, name, wait

    def __repr__(self) -> str:
        return f"Collection({self.name!r})"

    def similar(self, text: str | None = None, **options: Unpack[SimilarOptions]) -> SimilarResponse:
        """The documents most like a text, a `title` or the stored document `id`, and its cluster."""
        return self._call(SimilarResponse, "POST C/similar", _request(SimilarRequest, text=text, **options))

    def similar_batch(
        self, queries: Iterable[str | Mapping[str, Any]], **options: Unpack[SimilarOptions]
    ) -> list[SimilarResponse | FailedQuery]:
        """A result for each text or request, in order. `options` apply where a request does not say otherwise."""
        if isinstance(queries, str):
            raise UsageError("Give a list of queries. For one text, call `similar`.")
        requests = ({**options, **({"text": each} if isinstance(each, str) else each)} for each in queries)
        bodies = (as_json({"queries": batch}, "A query") for batch in batched(requests, 100, strict=False))
        return [
            each for body in bodies for each in self._call(BatchResponse, "POST C/similar/batch", body=body).results
        ]

    def duplicates(
        self, *, filter: Filter = None, min_probability: float = 0.5, limit: int | None = None
    ) -> Duplicates:
        """The groups of documents that report the very same problem or event."""
        request = _request(DuplicatesRequest, filter=filter, min_probability=min_probability, limit=limit)
        return self._call(Duplicates, "POST C/duplicates", request)

    def add(self, documents: Documents) -> Written:
        """Adds or replaces documents, given as mappings or as a table. If one is invalid, none is stored."""
        parts = [self._call(Written, "POST C/documents", body=body) for body in request_bodies(documents)]
        counts = {name: sum(getattr(part, name) for part in parts) for name in Written.model_fields.keys() - {"ids"}}
        return Written(**counts, ids=[id for part in parts for id in part.ids])

    def import_file(self, path: str | PathLike[str], *, build: bool = False, **options: Any) -> Account:
        """Imports any file that `nearkin index` reads, with that command's input options, and waits for the job."""
        query = orjson.loads(as_json({"filename": Path(path).name} | options, "The request"))
        with Path(path).open("rb") as file:
            account = self._wait(self._call(JobInfo, "POST C/imports", query, body=file)).result or Account()
        if build and not account.dry_run:
            account.build_job = self.build().id
        return account

    def get(self, id: str | int) -> StoredDocument:
        return self._call(StoredDocument, "GET C/documents/{id}", id=_document_id(id))

    def update(self, id: str | int, /, **fields: Any) -> StoredDocument:
        """Changes the fields that are named. None removes one, and `metadata` is merged key by key."""
        return self._call(StoredDocument, "PATCH C/documents/{id}", _request(Patch, **fields), _document_id(id))

    def delete(self, ids: str | int | Iterable[str | int]) -> Deleted:
        """Deletes one document or many. An id that names none is no error."""
        batches = batched([ids] if isinstance(ids, str | int) else ids, limits.MAX_DOCUMENTS, strict=False)
        requests = [_request(Ids, ids=batch) for batch in batches]
        parts = [self._call(Deleted, "POST C/documents/delete", request) for request in requests]
        missing = [id for part in parts for id in part.missing_ids]
        return Deleted(deleted=sum(part.deleted for part in parts), missing=len(missing), missing_ids=missing)

    def documents(self, filter: Filter = None) -> Iterator[StoredDocument]:
        """Every document that the filter allows, in the order of their ids. They are fetched as they are needed."""
        return self._pages(Listing, "GET C/documents", ListingRequest, "", filter=filter)

    def export(self, filter: Filter = None) -> Listing:
        """The same documents in one result, which can be turned into a table."""
        found = list(self.documents(filter))
        return Listing(documents=found, next_cursor=None, total=len(found))

    def values(self, key: str, *, prefix: str = "", limit: int = 20) -> Values:
        """The commonest values of a metadata key."""
        return self._call(Values, "GET C/values", _request(ValuesRequest, key=key, prefix=prefix, limit=limit))

    def clusters(self) -> Clusters:
        return self._call(Clusters, "GET C/clusters")

    def cluster(self, id: int) -> ClusterDetail:
        """One cluster with its most typical documents. `documents({"cluster": id})` gives all of them."""
        return self._call(ClusterDetail, "GET C/clusters/{id}", id=id)

    def rename_cluster(self, id: int, label: str | None) -> ClusterDetail:
        """None returns to the build's own label."""
        return self._call(ClusterDetail, "PATCH C/clusters/{id}", _request(Renaming, label=label), id)

    def topics(self, **options: Unpack[TopicOptions]) -> Topics:
        """Clusters the documents that the filter allows afresh."""
        return self._call(Topics, "POST C/topics", _request(TopicsRequest, **options))

    def topic_members(self, rank: int, **options: Unpack[TopicOptions]) -> Iterator[StoredDocument]:
        """Give the options with which `topics` found the topic."""
        return self._pages(Members, "POST C/topics/{id}/members", TopicMembersRequest, rank, **options)

    def stories(self, **options: Unpack[StoryOptions]) -> Stories:
        """Groups documents by the event that they report."""
        return self._call(Stories, "POST C/stories", _request(StoriesRequest, **options))

    def story_members(self, id: str, **options: Unpack[Period]) -> Iterator[StoredDocument]:
        """Oldest first. Give the period with which `stories` found the story."""
        return self._pages(Members, "POST C/stories/{id}/members", StoryMembersRequest, id, **options)

    def incidents(self, at: Moment = None) -> Incidents:
        """What is far more frequent than its history predicts, in the day up to `at`."""
        return self._call(Incidents, "GET C/incidents", _request(IncidentsRequest, at=at))

    def incident_members(self, id: str, at: Moment = None) -> Iterator[StoredDocument]:
        return self._pages(Members, "GET C/incidents/{id}/members", IncidentMembersRequest, id, at=at)

    def map(self) -> Map:
        return self._call(Map, "GET C/map")

    def places(self, ids: Iterable[str | int]) -> Places:
        """Where documents lie on the map."""
        return self._call(Places, "POST C/map/places", _request(PlacesRequest, ids=list(ids)))

    def build(self, *, wait: bool = True, **options: Any) -> JobInfo:
        """Builds an index and activates it. `options` are `retrain`, `recluster` and the build options to change."""
        job = self._call(JobInfo, "POST C/builds", _request(BuildRequest, **options))
        return self._wait(job) if wait else job

    def builds(self) -> list[BuildInfo]:
        """Those that are kept, newest first."""
        return self._call(Builds, "GET C/builds").builds

    def rollback(self, to: str = "previous") -> BuildInfo:
        """Serves the previous build, the `latest`, or the one with this id."""
        return self._call(BuildInfo, "POST C/builds/{id}/activate", id=to)

    def info(self) -> CollectionInfo:
        return self._call(CollectionInfo, "GET C")

    def remove(self) -> None:
        """Removes the collection with its documents and builds, for good."""
        self._backend(Call("DELETE C", self.name))

    def _call[Result: BaseModel](
        self, result: type[Result], route: str, request: Any = None, id: str | int = "", body: Any = None
    ) -> Result:
        return result.model_validate_json(self._backend(Call(route, self.name, id, request, body)))

    def _pages(
        self, result: type[Listing | Members], route: str, model: type[BaseModel], id: str | int, **fields: Any
    ) -> Iterator[StoredDocument]:
        cursor = None
        while True:
            page = self._call(result, route, _request(model, cursor=cursor, limit=limits.MAX_PAGE, **fields), id)
            yield from page.documents
            if not (cursor := page.next_cursor):
                return


def _request[Model: BaseModel](model: type[Model], /, **fields: Any) -> Model:
    """The fields go through JSON, so that both kinds of client read them as the server does."""
    return validated(model, orjson.loads(as_json(fields, "The request")))


def _document_id(id: object) -> str:
    return _request(Ids, ids=[id]).ids[0]

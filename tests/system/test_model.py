"""Any order of writes, builds and rollbacks must answer as a dictionary of the documents would."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.harness.site import ids, unique_name

IDS = st.sampled_from("abcdefgh")
QUEUES = st.sampled_from(["network", "mail", "billing"])
WORDS = st.lists(st.sampled_from(["vpn", "printer", "invoice", "password", "router"]), min_size=1, max_size=3)
DOCUMENTS = st.fixed_dictionaries(
    {
        "id": IDS,
        "text": WORDS.map(lambda words: " ".join(["ticket", *words])),
        "metadata": st.fixed_dictionaries(
            {"queue": st.lists(QUEUES, max_size=2), "rank": st.none() | st.integers(0, 3)}
        ),
    }
)
FILTERS = st.one_of(
    QUEUES.map(lambda queue: ({"queue": queue}, lambda held: queue in held["queue"])),
    QUEUES.map(lambda queue: ({"queue": {"not": queue}}, lambda held: queue not in held["queue"])),
    st.integers(0, 3).map(
        lambda low: ({"rank": {"gte": low}}, lambda held: held["rank"] is not None and held["rank"] >= low)
    ),
    st.booleans().map(lambda has: ({"rank": {"exists": has}}, lambda held: (held["rank"] is not None) == has)),
)


class Desk(RuleBasedStateMachine):
    def __init__(self, server):
        super().__init__()
        self.site, self.http, self.name = server.site, server.http, unique_name()
        self.path = f"/v1/collections/{self.name}"
        self.documents, self.builds, self.active = {}, [], None
        self.upsert([{"id": "a", "text": "ticket vpn", "metadata": {"queue": [], "rank": None}}])

    def teardown(self):
        self.http.delete(self.path)

    def search(self, **query):
        return self.http.post(f"{self.path}/similar", json={"text": "ticket"} | query).raise_for_status().json()

    @rule(batch=st.lists(DOCUMENTS, min_size=1, max_size=4))
    def upsert(self, batch):
        self.http.post(f"{self.path}/documents", json=batch).raise_for_status()
        self.documents |= {document["id"]: document for document in batch}

    @rule(id_=IDS)
    def delete(self, id_):
        status = self.http.delete(f"{self.path}/documents/{id_}").status_code
        assert status == (204 if self.documents.pop(id_, None) else 404)

    @precondition(lambda self: self.documents)
    @rule(retrain=st.booleans())
    def build(self, retrain):
        self.active = self.site.build(self.name, retrain=retrain)
        self.builds = [*self.builds, self.active][-self.site.settings.keep_builds :]

    @precondition(lambda self: len(self.builds) > 1)
    @rule()
    def roll_back(self):
        self.builds.pop()
        self.active = self.builds[-1]
        assert self.http.post(f"{self.path}/builds/previous/activate").json()["id"] == self.active

    @rule(chosen=FILTERS, excluded=st.lists(IDS, max_size=2), k=st.integers(1, 8), exact=st.booleans())
    def query(self, chosen, excluded, k, exact):
        given, allows = chosen
        allowed = {id_ for id_, each in self.documents.items() if allows(each["metadata"]) and id_ not in excluded}
        found = ids(self.search(filter=given, exclude_ids=excluded, k=k, exact=exact))
        assert set(found) <= allowed and len(set(found)) == min(k, len(allowed))

    @invariant()
    def serves_exactly_the_documents(self):
        found = self.search(k=20)
        assert found["build"] == self.active
        served = [{"id": hit["id"], "text": hit["snippet"], "metadata": hit["metadata"]} for hit in found["hits"]]
        assert {each["id"]: each for each in served} == self.documents


def test_the_service_agrees_with_a_plain_model(server):
    options = {"deadline": None, "derandomize": True, "database": None, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(
        lambda: Desk(server), settings=settings(max_examples=6, stateful_step_count=25, **options)
    )

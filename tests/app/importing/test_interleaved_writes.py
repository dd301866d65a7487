"""Any order of POSTs, PATCHes, deletions and imports must leave what a plain reading of `docs/writes.md` leaves."""

from collections import defaultdict
from dataclasses import dataclass, field

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from nearkin.store import collections
from tests.harness.importing import aged, copied, imported, patch, table

IDS = st.sampled_from("ab")
TEXTS = st.sampled_from(["first", "second"])
ANSWERS = st.sampled_from([None, "yes", "no"])
STATUSES = st.sampled_from([None, "open", "solved"])
ROWS = st.fixed_dictionaries({"text": TEXTS, "answer": ANSWERS, "status": STATUSES})
POSTS = st.fixed_dictionaries({"text": TEXTS, "status": STATUSES}, optional={"answer": ANSWERS})
PATCHES = st.fixed_dictionaries({}, optional={"answer": ANSWERS, "status": STATUSES, "merged_into": st.just("x")})
METADATA = ("status", "merged_into")


@dataclass
class Ticket:
    values: dict = field(default_factory=lambda: dict.fromkeys(("text", "answer", *METADATA)))
    over_http: set = field(default_factory=set)
    imported: dict = field(default_factory=lambda: defaultdict(set))
    last_post: dict | None = None
    was_written: bool = False
    was_exported: bool = False

    def write(self, values):
        self.over_http |= {name for name, value in values.items() if self.values[name] != value}
        self.values |= values
        self.was_written = True

    def take(self, row, age):
        is_older = age == "old" and self.was_written
        self.was_exported |= not is_older
        for name, value in row.items():
            changed_in_export = self.imported[name] and value not in self.imported[name]
            wins = name not in self.over_http or age == "stated" or changed_in_export
            if not is_older and (value == self.values[name] or (wins and (value or name != "answer"))):
                self.values[name], self.imported[name] = value, {value}
                self.over_http.discard(name)
            elif name in self.over_http:
                self.imported[name].add(value)


def as_request(values, *, nulls):
    metadata = {name: values[name] for name in METADATA if name in values and (nulls or values[name])}
    return {name: value for name, value in values.items() if name not in METADATA} | {"metadata": metadata}


class Desk(RuleBasedStateMachine):
    def __init__(self, site):
        super().__init__()
        self.site, self.tickets, self.erased, self.posts, self.exports = site, {}, set(), [], []
        site.add([])

    def teardown(self):
        collections.remove(self.site.database, self.site.collection())

    @rule(id_=IDS, values=POSTS)
    def post(self, id_, values):
        self.posts.append((id_, values))
        self.site.add([{"id": id_} | as_request(values, nulls=False)])
        self.erased.discard(id_)
        ticket = self.tickets.setdefault(id_, Ticket())
        if values != ticket.last_post:
            ticket.write(values | {"merged_into": None})
            ticket.last_post = values

    @precondition(lambda self: self.posts)
    @rule()
    def retry(self):
        self.post(*self.posts[-1])

    @rule(id_=IDS, values=PATCHES)
    def patch(self, id_, values):
        if id_ in self.tickets:
            patch(self.site, id_, **as_request(values, nulls=True))
            self.tickets[id_].write(values)

    @rule(id_=IDS)
    def delete(self, id_):
        self.site.delete([id_])
        self.tickets.pop(id_, None)
        self.erased.add(id_)

    @rule(
        rows=st.dictionaries(IDS, ROWS, min_size=1),
        again=st.booleans(),
        age=st.sampled_from(["old", "copy", "copy", "stated"]),
        sync=st.booleans(),
    )
    def import_export(self, rows, again, age, sync):
        rows = self.exports[-1] if again and self.exports else rows
        self.exports.append(rows)
        cells = [[id_, row["text"], row["answer"], row["status"]] for id_, row in rows.items()]
        path = (aged if age == "old" else copied)(table(self.site, "id,text,answer,status", *cells))
        options = {"sync": sync, "force": True, "as_of": "now" if age == "stated" else None}
        assert imported(self.site, path, dry_run=True, **options) == imported(self.site, path, **options)
        for id_, row in rows.items():
            if id_ not in self.erased or age == "stated":
                self.erased.discard(id_)
                self.tickets.setdefault(id_, Ticket()).take(row, age)
        for id_ in self.tickets.keys() - rows.keys() if sync else ():
            ticket = self.tickets[id_]
            if age == "stated" or (ticket.was_exported and not (age == "old" and ticket.was_written)):
                del self.tickets[id_]

    @invariant()
    def holds_exactly_the_tickets(self):
        stored = {
            id_: {"text": each["text"], "answer": each["answer"], **dict.fromkeys(METADATA), **each["metadata"]}
            for id_, each in self.site.stored().items()
        }
        assert stored == {id_: ticket.values for id_, ticket in self.tickets.items()}
        assert self.site.collection().documents == len(stored)


def test_the_store_agrees_with_a_plain_model(site, backend):
    options = {"deadline": None, "derandomize": True, "database": None, "suppress_health_check": list(HealthCheck)}
    examples = 30 if backend == "sqlite" else 5
    run_state_machine_as_test(
        lambda: Desk(site), settings=settings(max_examples=examples, stateful_step_count=30, **options)
    )

import subprocess
import sys

from tests.indexing.corpora import topical

QUERIES = """
import gc, sys
from pathlib import Path
from numba.core.registry import CPUDispatcher
from nearkin_engine.builds.build import Build
from nearkin_engine.records import Condition, Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.warm_up import warm_up

def loaded():
    kernels = [each for each in gc.get_objects() if type(each) is CPUDispatcher]
    return {(kernel.__name__, types) for kernel in kernels for types in kernel.signatures}

warm_up()
warm = loaded()
searcher, text = Searcher(Build.open(Path(sys.argv[1]))), sys.argv[2]
searcher.apply([Deletion("d00001", 9000), Record("new", 9001, "", text)])
for conditions in ((), (Condition("topic", words=("t2",)),), (Condition("number", ranges=((1, 5),)),)):
    query = Query(text=text, conditions=conditions, explain=True, collapse=True, exclude_ids=("d00002",))
    searcher.search(query).passages([text * 9])
print(len(warm) > 10, loaded() - warm)
"""


def test_no_query_loads_a_kernel_after_the_warm_up(build_with):
    records = topical(1500)
    built = build_with(records, ann="cells", language="en", clusters=6)
    command = [sys.executable, "-c", QUERIES, built.folder, records[0].text]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "True set()\n"

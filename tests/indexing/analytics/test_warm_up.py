import subprocess
import sys

SCRIPT = """
import sys
from numba.core.dispatcher import Dispatcher
from nearkin_engine.analytics.warm_up import warm_up
warm_up()
from nearkin_engine.analytics import incidents, linkage, means, tsne
from nearkin_engine.search import graph
kernels = graph._search_each, incidents._scores, linkage._undirected, linkage._merge, means._sparse_sums, tsne._gradient
assert all(isinstance(kernel, Dispatcher) and kernel.signatures for kernel in kernels)
assert not {"sklearn", "scipy.sparse", "gensim"} & sys.modules.keys()
"""


def test_warming_up_loads_every_kernel_and_no_heavy_library():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)

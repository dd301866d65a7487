"""Guards the ranking with people's similarity ratings (Lee, Pincombe and Welsh, 2005), which gensim ships."""

from importlib.metadata import distribution

import numpy as np

DATA = distribution("gensim").locate_file("gensim/test/test_data")
FLOOR = 0.68


def texts(name):
    return (DATA / name).read_text(encoding="latin-1").splitlines()


def test_scores_correlate_with_peoples_ratings(sqlite_site):
    rated = [{"id": number, "text": text, "metadata": {"rated": True}} for number, text in enumerate(texts("lee.cor"))]
    sqlite_site.add([*rated, *({"text": text} for text in texts("lee_background.cor"))])
    sqlite_site.build()
    scores = np.zeros((len(rated), len(rated)))
    for row in range(len(rated)):
        for hit in sqlite_site.similar(id=row, k=len(rated), filter={"rated": True})["hits"]:
            scores[row, int(hit["id"])] = hit["score"]
    pairs = np.triu_indices(len(rated), 1)
    correlation = np.corrcoef((scores + scores.T)[pairs], np.loadtxt(DATA / "similarities0-1.txt")[pairs])[0, 1]
    assert correlation >= FLOOR

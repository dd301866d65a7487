"""Limits on requests. Those on one document are in `nearkin.documents.document`, and the body's is a setting."""

MAX_K = 1_000
MAX_BATCH_QUERIES = 1_000
MAX_BATCH_HITS = 100_000
MAX_RESPONSE_BYTES = 64 * 2**20
"""The hits of one `similar` response, or a whole batch's results, as JSON."""
MAX_DOCUMENTS = 10_000
"""Documents in one write, and ids in one deletion or exclusion."""
MAX_BODY_VALUES = 500_000
MAX_DOCUMENT_BODY_VALUES = 4_000_000
"""JSON values in a request's body, and in a body of documents."""
MAX_ENTRIES = 20_000
"""Entries in one list or object of a request. The limits of its own field are lower, and give a better message."""
MAX_PAGE = 1_000
MAX_PAGE_BYTES = 16 * 2**20
MAX_FILTER_KEYS = 64
MAX_FILTER_VALUES = 10_000
MAX_COLLECTION_KEYS = 20_000
MAX_WAITING_JOBS = 20
MAX_LABEL_LENGTH = 200
COLLECTION_NAME = r"[a-z0-9][a-z0-9_-]{0,62}"

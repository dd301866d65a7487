FROM python:3.12-slim

ARG EXTRAS=postgres
ENV NEARKIN_DATA_DIR=/data \
    NEARKIN_HOST=0.0.0.0 \
    NUMBA_CACHE_DIR=/var/cache/nearkin \
    HF_HOME=/data/models \
    PYTHONUNBUFFERED=1

COPY pyproject.toml constraints.txt README.md /src/
COPY app /src/app
COPY indexing /src/indexing
COPY migrations /src/migrations
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[${EXTRAS}]" \
    && rm -r /src \
    && useradd --system --uid 10001 --create-home nearkin \
    && install -d -o nearkin -m 700 /data /var/cache/nearkin

USER 10001
# Compiles the kernels now, so that a container starts in seconds.
RUN python -c "from nearkin_engine.search.warm_up import warm_up; warm_up()"

VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('NEARKIN_PORT', 8000))); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["nearkin"]
CMD ["serve"]

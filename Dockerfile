# gensim has no wheel for this Python, and only this stage has a compiler.
FROM python:3.14 AS gensim
COPY packaging/gensim /src
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /src

FROM python:3.14-slim
ARG EXTRAS=postgres
RUN --mount=from=gensim,source=/wheels,target=/wheels --mount=target=/src \
    GENSIM_REQUIREMENT='>=4.4' pip install --no-cache-dir --constraint /src/constraints.txt \
        /wheels/gensim-*.whl "/src[${EXTRAS}]"
# Compiles the kernels beside the package, so that a container starts in seconds.
RUN python -c "from nearkin_engine.decisions.warm_up import warm_up; warm_up()" \
 && python -c "from nearkin_engine.analytics.warm_up import warm_up; warm_up()"

# Any user id may run the image, and /data is the only place that it writes to.
RUN install -d -m 1777 /data
ENV NEARKIN_DATA_DIR=/data \
    NEARKIN_HOST=0.0.0.0 \
    HOME=/data \
    USER=nearkin \
    HF_HOME=/data/models \
    NUMBA_CACHE_DIR=/data/kernels \
    PYTHONUNBUFFERED=1
USER 10001
# Where /tmp is read-only, Python keeps temporary files in the working directory.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-I", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('NEARKIN_PORT', 8000))); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["nearkin"]
CMD ["serve"]

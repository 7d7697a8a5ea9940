# Build from the repository's root: docker build -f docker/Dockerfile -t graphval .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY graphval graphval
COPY cypher cypher
RUN python -m venv /opt/graphval && /opt/graphval/bin/pip install --no-cache-dir .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/graphval /opt/graphval
COPY docker/schedule.sh /opt/graphval/schedule.sh
# A new named volume takes its owner from these folders.
RUN useradd --uid 10001 --create-home graphval && install -d -o graphval -g graphval /data /reports
ENV PATH=/opt/graphval/bin:$PATH GRAPHVAL_HOME=/data NUMBA_CACHE_DIR=/data/compiled PYTHONUNBUFFERED=1
USER 10001
WORKDIR /reports
CMD ["sh", "/opt/graphval/schedule.sh", "/etc/graphval/jobs.toml"]

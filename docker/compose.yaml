# Neo4j with Browser, a graphval job every day, and the review page. Set NEO4J_PASSWORD first.
name: graphval

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it to a password of at least 8 characters}
      NEO4J_server_memory_heap_max__size: ${GRAPHVAL_HEAP:-1g}
      NEO4J_server_memory_pagecache_size: ${GRAPHVAL_PAGE_CACHE:-1g}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://localhost:7474/"]
      interval: 10s
      start_period: 2m

  job: &graphval
    build:
      context: ..
      dockerfile: docker/Dockerfile
    restart: unless-stopped
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it to a password of at least 8 characters}
      GRAPHVAL_RUN_AT: ${GRAPHVAL_RUN_AT:-05:00}
    volumes:
      - ./jobs.toml:/etc/graphval/jobs.toml:ro
      - home:/data
      - reports:/reports

  web:
    <<: *graphval
    # The port is published on this machine alone. For other machines, put a proxy with TLS in front: docs/review.md.
    command: [graphval, serve, /etc/graphval/jobs.toml, --host, 0.0.0.0, --public-url, "${GRAPHVAL_URL:-http://127.0.0.1:8470}"]
    ports:
      - 127.0.0.1:8470:8470
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/health')"]
      interval: 30s
      start_period: 1m

volumes:
  neo4j:
  home:
  reports:

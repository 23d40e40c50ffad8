# Neo4j, the team service, and the four domain servers on their own. See docs/neo4j.md.
#
#   echo "FOURFOLD_NEO4J_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --build --wait
#
# Until a token is made the servers ask for none, so every port is published on loopback only.
name: fourfold

x-server: &server
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    neo4j:
      condition: service_healthy
  environment:
    FOURFOLD_STORE: bolt://neo4j:7687
    FOURFOLD_NEO4J_PASSWORD: ${FOURFOLD_NEO4J_PASSWORD:?choose a password and put it in .env}
    FOURFOLD_PROJECT: ${FOURFOLD_PROJECT:-default}
    FOURFOLD_PUBLIC_URL: ${FOURFOLD_PUBLIC_URL:-}
    FOURFOLD_LLM: ${FOURFOLD_LLM:-}
    FOURFOLD_LLM_API_KEY: ${FOURFOLD_LLM_API_KEY:-}
    FOURFOLD_LLM_BASE_URL: ${FOURFOLD_LLM_BASE_URL:-}
    FOURFOLD_LLM_BUDGET: ${FOURFOLD_LLM_BUDGET:-}
  volumes:
    - models:/home/fourfold/.cache
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/healthz")
    interval: 10s
    timeout: 8s
    start_period: 30s

services:
  neo4j:
    image: neo4j:5.26-community
    user: "7474:7474"
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${FOURFOLD_NEO4J_PASSWORD:?choose a password and put it in .env}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 10s
      timeout: 5s
      start_period: 2m

  service:
    <<: *server
    command: [serve, --http, --host, 0.0.0.0, --port, "8000", --allow-unauthenticated]
    env_file: [{ path: .env, required: false }]
    ports: ["127.0.0.1:8000:8000"]

  requirements:
    <<: *server
    command: [serve, requirements, --http, --host, 0.0.0.0, --port, "8000", --allow-unauthenticated]
    ports: ["127.0.0.1:8001:8000"]

  code:
    <<: *server
    command: [serve, code, --http, --host, 0.0.0.0, --port, "8000", --allow-unauthenticated]
    ports: ["127.0.0.1:8002:8000"]

  architecture:
    <<: *server
    command: [serve, architecture, --http, --host, 0.0.0.0, --port, "8000", --allow-unauthenticated]
    ports: ["127.0.0.1:8003:8000"]

  infrastructure:
    <<: *server
    command:
      [serve, infrastructure, --http, --host, 0.0.0.0, --port, "8000", --allow-unauthenticated]
    ports: ["127.0.0.1:8004:8000"]

volumes:
  graph:
  models:

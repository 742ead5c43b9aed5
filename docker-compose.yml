x-service: &service
  build: .
  init: true
  restart: unless-stopped
  # Runs save their checkpoints at shutdown.
  stop_grace_period: 45s

x-token: &token
  GYMDECK_TOKEN: ${GYMDECK_TOKEN:?Put GYMDECK_TOKEN=<a long random text> into a file named .env}

services:
  server:
    <<: *service
    command: [serve, --no-worker]
    environment: *token
    ports:
      - 127.0.0.1:${GYMDECK_PORT:-8420}:8420
    volumes:
      - data:/data
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:8420/api/health", trust_env=False).raise_for_status()
      interval: 10s
      start_period: 30s

  worker:
    <<: *service
    command: [worker]
    environment:
      <<: *token
      GYMDECK_SERVER: http://server:8420
      GYMDECK_SLOTS: ${GYMDECK_SLOTS:-}
    depends_on:
      server:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import gymdeck; assert gymdeck.Client().health().workers"]
      interval: 30s
      start_period: 60s

volumes:
  data:

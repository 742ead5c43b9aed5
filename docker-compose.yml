# docs/deployment.md describes this set-up.
x-service: &service
  build: .
  init: true
  restart: unless-stopped
  # Runs save their checkpoints at shutdown.
  stop_grace_period: 45s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-token: &token
  GYMDECK_TOKEN: ${GYMDECK_TOKEN:?Put GYMDECK_TOKEN=<a long random text> into a file named .env}

x-worker: &worker
  <<: *service
  command: [worker]
  environment:
    <<: *token
    GYMDECK_SERVER: http://server:8420
    GYMDECK_SLOTS: ${GYMDECK_SLOTS:-}
    GYMDECK_IMPORT: ${GYMDECK_IMPORT:-}
  volumes:
    - cache:/cache
  depends_on:
    server:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - >-
        import gymdeck, platform;
        assert (platform.node(), "ready") in [(w.name, w.state) for w in gymdeck.Client().workers()]
    interval: 30s
    start_period: 60s

services:
  server:
    <<: *service
    command: [serve, --no-worker]
    environment:
      <<: *token
      GYMDECK_ALLOWED_HOSTS: ${GYMDECK_ALLOWED_HOSTS:-}
    ports:
      - 127.0.0.1:${GYMDECK_PORT:-8420}:8420
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, python, -c, "import gymdeck; gymdeck.Client().health()"]
      interval: 10s
      start_period: 30s

  worker: *worker

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args:
        TORCH_INDEX: ""
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  data:
  cache:

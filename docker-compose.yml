# Put POSTGRES_PASSWORD in .env first. docs/operations.md has the steps.
x-nearkin: &nearkin
  image: nearkin:local
  # The image runs under any user id, and writes only to /data and /tmp.
  user: ${NEARKIN_USER:-10001}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment:
    NEARKIN_DATABASE_URL: postgresql://nearkin@database/nearkin
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    NEARKIN_WORKERS: ${NEARKIN_WORKERS:-2}
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy

services:
  api:
    <<: *nearkin
    build: .
    ports:
      - 127.0.0.1:8000:8000
    restart: unless-stopped
    stop_grace_period: 30s

  # The nightly job: docker compose run --rm reindex [FILE...] [-c NAME]
  reindex:
    <<: *nearkin
    pull_policy: never
    profiles: [jobs]
    entrypoint: [nearkin, index]
    command: []
    healthcheck:
      disable: true
    volumes:
      - data:/data
      - ${NEARKIN_IMPORT_DIR:-./import}:/import:ro

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: nearkin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nearkin]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  database:

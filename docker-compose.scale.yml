# Every step of docs/scaling.md on one host. Put POSTGRES_PASSWORD, S3_SECRET_KEY and QDRANT_API_KEY in .env first.
name: nearkin-scale

# `api` builds the image for all. It runs under any user id, and writes only to /data and /tmp.
x-image: &image
  image: nearkin:scale
  pull_policy: never
  user: ${NEARKIN_USER:-10001}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped

x-settings: &settings
  NEARKIN_DATABASE_URL: postgresql://nearkin@database/nearkin
  PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
  NEARKIN_BUILD_STORE: s3://builds
  NEARKIN_S3_ENDPOINT: http://s3:8333
  NEARKIN_S3_ACCESS_KEY_ID: nearkin
  NEARKIN_S3_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set S3_SECRET_KEY in .env}
  NEARKIN_QDRANT_URL: http://qdrant-1:6333
  NEARKIN_QDRANT_API_KEY: ${QDRANT_API_KEY:?set QDRANT_API_KEY in .env}

x-stores: &stores
  database:
    condition: service_healthy
  s3:
    condition: service_started
  qdrant-2:
    condition: service_started

x-qdrant: &qdrant
  image: qdrant/qdrant:v1.21.0
  environment:
    QDRANT__CLUSTER__ENABLED: "true"
    QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?set QDRANT_API_KEY in .env}
    QDRANT__TELEMETRY_DISABLED: "true"
  networks: [stores]
  restart: unless-stopped

services:
  balancer:
    image: nginx:1.28-alpine
    configs:
      - source: nginx
        target: /etc/nginx/conf.d/default.conf
    ports:
      - 127.0.0.1:8000:80
    depends_on: [api]
    restart: unless-stopped

  api:
    <<: *image
    build:
      context: .
      args:
        EXTRAS: postgres,pretrained,s3,dask,qdrant
    pull_policy: build
    environment:
      <<: *settings
      NEARKIN_BUILD_PROCESSES: "0"
      NEARKIN_WORKERS: ${NEARKIN_WORKERS:-2}
    deploy:
      replicas: 2
    networks: [default, stores]
    depends_on: *stores
    stop_grace_period: 30s

  # Also for commands: docker compose -f docker-compose.scale.yml run --rm worker index /import/FILE
  worker:
    <<: *image
    command: [worker]
    environment:
      <<: *settings
      NEARKIN_DASK_SCHEDULER: tcp://dask-scheduler:8786
    volumes:
      - ${NEARKIN_IMPORT_DIR:-./import}:/import:ro
    networks: [default, stores, dask]
    depends_on:
      <<: *stores
      dask-worker:
        condition: service_started
    healthcheck:
      disable: true

  dask-scheduler:
    <<: *image
    entrypoint: [dask]
    command: [scheduler, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    networks: [dask]
    healthcheck:
      disable: true

  dask-worker:
    <<: *image
    entrypoint: [dask]
    command: [worker, "tcp://dask-scheduler:8786", --nworkers, "2", --nthreads, "1", --no-dashboard]
    deploy:
      replicas: 2
    networks: [dask]
    depends_on: [dask-scheduler]
    healthcheck:
      disable: true

  database:
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: nearkin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [stores]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nearkin]
      interval: 5s
      retries: 12
    restart: unless-stopped

  # Only the S3 port asks for a key, so the other parts stay on the container's loopback.
  s3:
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -s3.config=/etc/s3.json
    configs:
      - source: s3
        target: /etc/s3.json
    volumes:
      - s3:/data
    networks: [stores]
    restart: unless-stopped

  qdrant-1:
    <<: *qdrant
    command: [./qdrant, --uri, "http://qdrant-1:6335"]
    volumes:
      - qdrant-1:/qdrant/storage

  qdrant-2:
    <<: *qdrant
    command: [./qdrant, --bootstrap, "http://qdrant-1:6335", --uri, "http://qdrant-2:6335"]
    volumes:
      - qdrant-2:/qdrant/storage
    depends_on: [qdrant-1]

configs:
  nginx:
    content: |
      resolver 127.0.0.11 valid=5s;
      upstream replicas {
          zone replicas 64k;
          server api:8000 resolve;
          keepalive 32;
      }
      server {
          listen 80;
          location / {
              proxy_pass http://replicas;
              proxy_http_version 1.1;
              proxy_set_header Connection "";
              proxy_set_header Host $$http_host;
              proxy_connect_timeout 2s;
              client_max_body_size 0;
              proxy_request_buffering off;
          }
      }
  s3:
    content: |
      {"identities": [{"name": "nearkin", "actions": ["Admin", "Read", "Write", "List"],
        "credentials": [{"accessKey": "nearkin", "secretKey": "${S3_SECRET_KEY:?set S3_SECRET_KEY in .env}"}]}]}

networks:
  stores:
    internal: true
  # Whoever reaches Dask can run code on it.
  dask:
    internal: true

volumes:
  database:
  s3:
  qdrant-1:
  qdrant-2:

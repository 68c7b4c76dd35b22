# labeltrail with PostgreSQL and Valkey. Settings come from a .env file beside this one;
# see docs/production.md.
name: labeltrail

services:
  labeltrail:
    build:
      context: .
      args:
        VERSION: ${VERSION:-dev}
    restart: unless-stopped
    stop_grace_period: 35s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ports: ["${PUBLISH_ADDR:-127.0.0.1:8080}:8080"]
    env_file: .env
    environment:
      LISTEN_ADDR: 0.0.0.0:8080
      DATABASE_URL: postgres://labeltrail@postgres:5432/labeltrail?sslmode=disable
      # Apart from the URL, so that it needs no percent-encoding.
      PGPASSWORD: ${POSTGRES_PASSWORD:?put one in .env, made with openssl rand -hex 32}
      VALKEY_URL: redis://valkey:6379
      API_KEYS: ${API_KEYS:?put one in .env, made with openssl rand -hex 32}
    depends_on:
      postgres: {condition: service_healthy}
      valkey: {condition: service_started}

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256mb
    environment:
      POSTGRES_USER: labeltrail
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env, made with openssl rand -hex 32}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that only initialises the volume does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=labeltrail]
      interval: 2s
      retries: 60

  # Only a short cut for repeats, so it keeps nothing and may forget anything.
  valkey:
    image: valkey/valkey:8-alpine
    restart: unless-stopped
    command: [valkey-server, --save, "", --maxmemory, 128mb, --maxmemory-policy, allkeys-lru]

volumes:
  postgres:

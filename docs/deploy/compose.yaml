# Untested: no Docker engine has run this file.
# Put the three secrets that it asks for in a file `.env` beside it, and then: docker compose up --build

name: stepwell

services:
  stepwell:
    build:
      context: ../..
      dockerfile: docs/deploy/Dockerfile
    environment:
      STEPWELL_DATABASE_URL: postgres://stepwell:${POSTGRES_PASSWORD:?make one with openssl rand -hex 16}@postgres/stepwell
      STEPWELL_SECRET_KEY: ${STEPWELL_SECRET_KEY:?make one with openssl rand -hex 32}
      STEPWELL_OPERATOR_PASSWORD: ${STEPWELL_OPERATOR_PASSWORD:?choose one of 8 characters or more}
      STEPWELL_PUBLIC_URL: ${STEPWELL_PUBLIC_URL:-http://localhost:8080}
      STEPWELL_LOG_FORMAT: json
    # Plain HTTP, so only for this machine, or for a proxy on it.
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 40s

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: stepwell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 16}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets a new database up listens only on a socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "stepwell"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:

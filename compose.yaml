# errand on PostgreSQL. Put POSTGRES_PASSWORD and ERRAND_SECRET_KEY in a file named .env first.
# Every other ERRAND_ or OTEL_ setting in that file reaches errand too.
services:
  errand:
    build: .
    restart: unless-stopped
    stop_grace_period: 40s
    ports: ["127.0.0.1:8420:8420"]
    env_file: .env
    environment:
      ERRAND_DATABASE_URL: postgres://errand@postgres/errand
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      ERRAND_SECRET_KEY: ${ERRAND_SECRET_KEY:?set it in .env}
      ERRAND_PUBLIC_URL: ${ERRAND_PUBLIC_URL:-http://127.0.0.1:8420}
    depends_on:
      postgres: {condition: service_healthy}
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: errand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, errand]
      interval: 2s
      retries: 30
volumes:
  postgres:

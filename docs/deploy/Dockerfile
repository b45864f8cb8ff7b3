# Untested: no Docker engine has built this file.
# From the project's root: docker build -f docs/deploy/Dockerfile -t stepwell .

FROM node:20-bookworm-slim AS web-app
WORKDIR /source
COPY admin-ui/package.json admin-ui/package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY admin-ui ./
RUN npm run build

FROM rust:1.95-bookworm AS server
WORKDIR /source
COPY . .
COPY --from=web-app /source/dist /web-app
RUN STEPWELL_WEB_APP=/web-app cargo install --path api --locked --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --no-create-home stepwell \
  && install -d -m 700 -o stepwell /var/lib/stepwell
COPY --from=server /usr/local/bin/stepwell /usr/local/bin/
USER 10001
ENV STEPWELL_DATA=/var/lib/stepwell STEPWELL_LISTEN=0.0.0.0:8080 STEPWELL_METRICS_LISTEN=127.0.0.1:9464
VOLUME /var/lib/stepwell
EXPOSE 8080
# The address of the metrics speaks plain HTTP, also where the public one has TLS.
HEALTHCHECK --interval=10s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:9464/readyz"]
ENTRYPOINT ["stepwell"]
CMD ["serve"]

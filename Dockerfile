FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --package reknock

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --create-home --home-dir /data reknock
COPY --from=build /src/target/release/reknock /usr/local/bin/reknock
USER reknock
WORKDIR /data
VOLUME /data
ENV REKNOCK_LISTEN=0.0.0.0:7337
EXPOSE 7337
ENTRYPOINT ["reknock"]
CMD ["serve"]

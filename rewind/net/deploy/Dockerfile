# The headless program, for halls, relays and referees. Build it from the repository's root:
#   docker build -f rewind/net/deploy/Dockerfile -t retick .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --no-default-features --features tls

FROM debian:bookworm-slim
COPY --from=build /source/target/release/retick /usr/local/bin/retick
RUN install -d -o 65532 -g 65532 /data
USER 65532:65532
WORKDIR /data
EXPOSE 7700/tcp 7701/udp
ENTRYPOINT ["retick"]

# The server, with the built-in game. docs/releasing.md says how to run it, and with a game of your own.

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --locked --profile dist --package tickwright --bin tickwright \
    && cp target/dist/tickwright /tickwright

FROM debian:bookworm-slim
# Debian keeps only the newest version of a package, so a pin would soon stop building.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --shell /usr/sbin/nologin tickwright \
    && install --directory --owner tickwright --group tickwright --mode 700 /state
COPY --from=build /tickwright /usr/local/bin/tickwright

USER 10001:10001
WORKDIR /state
VOLUME /state
EXPOSE 7777/udp 7777/tcp 7778/tcp
HEALTHCHECK --interval=10s --timeout=3s CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:7777/healthz"]

# Off loopback, the console asks for the token in /state/console.token, and guests are refused without --guests.
ENTRYPOINT ["tickwright", "serve", "--listen", "0.0.0.0:7777", "--console", "0.0.0.0:7778", "--state", "/state", \
            "--json", "--log-format", "json"]
# Tokens would otherwise carry the container's own address. This one suits a player on the Docker host.
CMD ["--public", "127.0.0.1:7777"]

# From the repository's root: docker build -f deploy/Dockerfile -t racewalk:0.1.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
RUN install -d -o 65532 -g 65532 -m 0700 /data
COPY --from=build /src/target/release/racewalk /usr/local/bin/racewalk
USER 65532:65532
ENV RACEWALK_DATA=/data RACEWALK_LISTEN=0.0.0.0:7223
VOLUME /data
EXPOSE 7223
ENTRYPOINT ["racewalk"]
CMD ["serve"]

ARG RUST_IMAGE=docker.io/library/rust:1.95-slim-bookworm

# A release replaces this stage with the files of its archive: see tools/release/build-image.
FROM $RUST_IMAGE AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    tools/release/compile /out && cp /etc/ssl/certs/ca-certificates.crt /out/
RUN install -d -m 700 /out/root/data

FROM scratch
LABEL org.opencontainers.image.title="sudoku-captcha" \
      org.opencontainers.image.licenses="MIT OR Apache-2.0"
# The public roots, for rediss://.
COPY --from=build /out/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/sudoku-captcha /usr/local/bin/
COPY --from=build /out/licenses /usr/share/doc/sudoku-captcha/
# A new volume takes its owner and mode from this empty folder, /data.
COPY --from=build --chown=65532:65532 /out/root/ /
VOLUME /data
# PORT means every interface, and yields to a platform's own PORT and to the key `listen`.
ENV PATH=/usr/local/bin PORT=8080 STATE_DIRECTORY=/data
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s CMD ["sudoku-captcha", "health"]
ENTRYPOINT ["sudoku-captcha"]

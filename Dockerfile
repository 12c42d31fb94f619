ARG RUST_IMAGE=docker.io/library/rust:1.95-slim-bookworm

FROM $RUST_IMAGE AS build
WORKDIR /src
COPY . .
# Linked statically, the binary needs no C library beside it. Since 2.34 glibc has its resolvers
# built in, so host names still work. Naming the target keeps the flag away from procedural macros.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    target=$(rustc --print host-tuple) \
    && RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked --target "$target" \
    && cp "target/$target/release/sudoku-captcha" /sudoku-captcha

FROM scratch
LABEL org.opencontainers.image.title="sudoku-captcha" \
      org.opencontainers.image.licenses="MIT OR Apache-2.0"
# The public roots, for rediss://.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /sudoku-captcha /usr/local/bin/
COPY LICENSE-* /usr/share/doc/sudoku-captcha/
COPY assets/README.md /usr/share/doc/sudoku-captcha/sheets.md
# PORT means every interface, and yields to a platform's own PORT and to the key `listen`.
ENV PATH=/usr/local/bin PORT=8080
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s CMD ["sudoku-captcha", "health"]
ENTRYPOINT ["sudoku-captcha"]

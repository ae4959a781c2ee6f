# The vnpu command: a server by default, and a client as in `docker run IMAGE run FILE.npu`.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY tools/packages.sh tools/
RUN bash -c 'source tools/packages.sh && need_packages "${build_packages[@]}"'
COPY . .
RUN cmake --preset release -DVNPU_BUILD_TESTS=OFF -DVNPU_CC_RUNTIME=OFF \
 && cmake --build build --parallel "$(nproc)" --target vnpu \
 && cmake --install build --component command --prefix /out --strip

FROM ${BASE}
RUN apt-get update -qq \
 && apt-get install -qq --yes --no-install-recommends \
      libfmt9 libgrpc++1.51 libprometheus-cpp-core1.0 libprotobuf32 libspdlog1.10 \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /out /usr/local
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 50051
HEALTHCHECK --interval=5s --timeout=5s --start-period=5s \
  CMD ["vnpu", "health", "--connect-timeout", "3s"]
ENTRYPOINT ["vnpu"]
CMD ["serve", "--listen", "0.0.0.0:50051"]

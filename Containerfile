# otfmill's programs, library and Open MPI recorder on Debian 12. See docs/install.md.
ARG BASE=debian:12-slim
FROM $BASE AS build
COPY scripts/packages/converter.txt /packages.txt
RUN apt-get update \
    && apt-get install -y --no-install-recommends $(grep -v '^#' /packages.txt | cut -d' ' -f1) libopenmpi-dev
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DOTFMILL_BUILD_TESTS=OFF -DCMAKE_UNITY_BUILD=ON \
    && cmake --build /build \
    && cmake --install /build --prefix /installed --strip

FROM $BASE
RUN apt-get update \
    && apt-get install -y --no-install-recommends libarchive13 libcpp-httplib0.11 libdw1 libzstd1 openmpi-bin \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed /usr/local
WORKDIR /data
ENTRYPOINT ["otfmill"]
CMD ["--help"]

# The programs, the C++ library and the Python package, for rattler-build. See docs/install.md.
context:
  version: 0.2.0
  # A folder that holds protozero/, for channels that lack that package. It has only headers.
  protozero_headers: ${{ env.get("PROTOZERO_INCLUDE_DIR", default="") }}

package:
  name: otfmill
  version: ${{ version }}

source:
  git: ${{ env.get("OTFMILL_GIT_URL") }}

build:
  script:
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
      -DCMAKE_UNITY_BUILD=ON -DOTFMILL_BUILD_TESTS=OFF -DOTFMILL_BUNDLE_FMT=OFF -DPython_EXECUTABLE="$PYTHON"
      -DOTFMILL_INSTALL_PYTHON_IN="$SP_DIR" -DCMAKE_INCLUDE_PATH="${{ protozero_headers }}"
      -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=BOTH -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DOTFMILL_BUILD_RECORDERS=OFF
    - cmake --build build --parallel "$CPU_COUNT" -- -k 0
    - cmake --install build --strip

requirements:
  build:
    - gcc_linux-64 14.*
    - gxx_linux-64 14.*
    - sysroot_linux-64 >=2.28
    - cmake >=3.25
    - ninja
    - pkg-config
  host:
    - python >=3.11
    - nanobind >=2.12
    - cli11
    - cpp-httplib
    - elfutils
    - flatbuffers
    - fmt
    - libarchive
    - nlohmann_json
    - utfcpp
    - zstd
    - if: not protozero_headers
      then: protozero
  run:
    - python

about:
  summary: Converts, analyses and shows OTF2 traces
  license: Apache-2.0
  license_file: LICENSE

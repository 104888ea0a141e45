# The tools behind ./dev test, lint, bench and python. Building otfmill needs none of them.
# Where there is no conda tool, ./dev installs the same versions with pip. "pip:" gives a package's name there.
name: otfmill-dev
channels:
  - conda-forge
dependencies:
  - python=3.11  # pip: none
  - pip=26.2.1
  - numpy=2.4.6
  - pandas=3.0.6
  - pyarrow=25.0.0
  - polars=1.44.2
  - fastparquet=2025.12.0
  - python-duckdb=1.5.1  # pip: duckdb
  - matplotlib-base=3.11.2  # pip: matplotlib
  - nanobind=2.12.0
  - scikit-build-core=1.1.1
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - ruff=0.16.9
  - mypy=2.3.0
  - clang-tools=22.1.0  # pip: clang-tidy
  # Holds the compiler's own headers, which clang-tidy needs.
  - clang-22=22.1.0  # pip: none

"""A Spack package of the programs, the C++ library and the recorder. See docs/install.md."""

import os

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Otfmill(CMakePackage):  # type: ignore[misc]
    """Converts, analyses and shows OTF2 traces, and records MPI programs."""

    git = os.environ.get("OTFMILL_GIT_URL", "")

    license("Apache-2.0")
    version("main", branch="main")
    variant("mpi", default=True, description="Build otfmill-mpi and the recorder")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.11:", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("flatbuffers", type="build")
    depends_on("nlohmann-json@3.11:", type="build")
    depends_on("protozero", type="build")
    depends_on("utf8cpp", type="build")
    depends_on("cpp-httplib")
    depends_on("elfutils")
    depends_on("fmt@9:")
    depends_on("libarchive")
    depends_on("zstd")
    depends_on("mpi@3:", when="+mpi")

    def cmake_args(self) -> list[str]:
        return [
            self.define("OTFMILL_BUILD_TESTS", False),
            self.define("OTFMILL_BUNDLE_FMT", False),
            self.define_from_variant("OTFMILL_BUILD_RECORDERS", "mpi"),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_MPI", self.spec.satisfies("~mpi")),
        ]

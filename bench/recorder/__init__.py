"""The programs that the recorder's benchmarks and its check on real applications run."""

#!/usr/bin/env python3
"""Adds nine variants of each file to a campaign's corpus, for `bench-campaigns resume`. Needs `pip install xxhash`."""

import sys
from pathlib import Path

import xxhash


def multiply(corpus: Path) -> None:
    for path in list(corpus.glob("*.mlir")):
        kind = path.name.split("-")[0]
        for copy in range(1, 10):
            text = path.read_bytes() + b"\n" * copy
            path.with_name(f"{kind}-{xxhash.xxh3_64_hexdigest(text)}.mlir").write_bytes(text)


if __name__ == "__main__":
    multiply(Path(sys.argv[1]))

#!/usr/bin/env python3
"""Measures every table and chart of the manual again, and writes them into its pages.

It takes two hours, with nothing else running, and needs pyarrow, PySpark, matplotlib, wrk, jemalloc, mimalloc and tcmalloc.
"""

import argparse
import re
import sys

sys.dont_write_bytecode = True

from measure import ROOT, Bench  # noqa: E402
from sections import SECTIONS  # noqa: E402


def insert(name, text):
    """Replaces what stands between the block's two marks, in the one page that has them."""
    block = re.compile(rf"(<!-- figures: {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    [page] = [page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if block.search(page.read_text())]
    page.write_text(block.sub(lambda marks: marks[1] + text + "\n" + marks[2], page.read_text()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="default: all")
    parser.add_argument("--keep", action="store_true", help="measure only what target/figures does not hold yet")
    parser.add_argument("--jdk21", required=True, metavar="HOME", help="a JDK 21 or later, for virtual threads")
    options = parser.parse_args()
    bench = Bench(options.keep, options.jdk21)
    for section in options.only:
        for name, text in SECTIONS[section](bench).items():
            insert(name, text)


if __name__ == "__main__":
    main()

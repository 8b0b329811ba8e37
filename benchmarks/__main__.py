import argparse
import json
import os
import platform
import sys
from importlib import import_module

from expansion.errors import InputError

NAMES = (
    "quality",
    "ablations",
    "unknown",
    "effort",
    "long_sentences",
    "align",
    "mapping",
    "similarity",
    "baseline",
    "app",
    "pages",
    "valence",
    "formats",
    "agreement",
    "domains",
    "implicit",
    "trees",
    "api",
    "team",
    "faults",
    "scale",
)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="See docs/benchmarks.md."
    )
    parser.add_argument("name", choices=NAMES)
    name = parser.parse_args().name
    os.environ.pop("DATABASE_URL", None)  # see databases.py
    try:
        figures = import_module(f"benchmarks.{name}").measure()
    except InputError as error:
        sys.exit(str(error))
    result = {
        "benchmark": name,
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "figures": {title: figure.record() for title, figure in figures.items()},
        "met": all(figure.met for figure in figures.values()),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()

"""Times unmix beside its peers on generated data, and prints Markdown tables."""

import argparse
import warnings

import accuracy
import files
import methods
import results
import server
from product import Product

SECTIONS = {
    "accuracy": accuracy.instantaneous,
    "mixing": accuracy.harder_mixing,
    "methods": methods.classical,
    "neural": methods.neural,
    "processors": methods.processors,
    "growth": methods.growth,
    "readers": files.readers,
    "writers": files.writers,
    "results": results.endpoints,
    "server": server.upkeep,
}

parser = argparse.ArgumentParser(prog="python bench/speed", description=__doc__)
parser.add_argument(
    "sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default"
)
parser.add_argument("--seed", type=int, default=0, help="draws other data")
arguments = parser.parse_args()
if unknown := set(arguments.sections) - set(SECTIONS):
    parser.error(f"no section {', '.join(unknown)}")
warnings.simplefilter("ignore")
with Product(arguments.seed) as product:
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](product)

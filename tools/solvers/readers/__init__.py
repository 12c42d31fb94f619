"""Ways to read clues. A reader is made for a variant, and maps `Clues` to [clue, symbol] scores."""

from .lookup import Lookup
from .mass import Mass
from .matcher import EdgeMatcher, IntensityMatcher
from .network import Network
from .tesseract import Tesseract

# Weakest first.
READERS = {
    "lookup": Lookup,
    "mass": Mass,
    "tesseract": Tesseract,
    "intensity": IntensityMatcher,
    "edges": EdgeMatcher,
    "network": Network,
}

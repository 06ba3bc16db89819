"""Who responds: subgroups of samples that share markers."""

from ._biclustering import SVDBiclustering
from ._composite import CompositeBiclusterClassifier
from ._panel import Responders
from ._responders import find_responders

__all__ = [
    "CompositeBiclusterClassifier",
    "Responders",
    "SVDBiclustering",
    "find_responders",
]

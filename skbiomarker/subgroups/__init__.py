"""Who responds: subgroups of samples that share markers."""

from ._biclustering import SVDBiclustering
from ._composite import CompositeBiclusterClassifier
from ._responders import Responders, find_responders

__all__ = [
    "CompositeBiclusterClassifier",
    "Responders",
    "SVDBiclustering",
    "find_responders",
]

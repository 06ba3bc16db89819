"""Who responds: subgroups of samples that share markers."""

from ._biclustering import SVDBiclustering
from ._composite import CompositeBiclusterClassifier

__all__ = ["CompositeBiclusterClassifier", "SVDBiclustering"]

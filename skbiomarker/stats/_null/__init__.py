"""Permutation distributions of the rank statistics, computed and not sampled.

Each ``*_tails`` function takes the fields of a `Ties`, then `rows` and `thresholds`,
and returns P(statistic of feature ``rows[i]`` >= ``thresholds[i]``) over all
relabellings. docs/methods.md explains the algorithms.
"""

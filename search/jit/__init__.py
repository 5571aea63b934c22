"""The compiler plumbing. It changes how fast a search runs, and nothing that it does.

Games, evaluators and algorithms are plain Python. The modules of this package teach Numba to
compile that same source.
"""

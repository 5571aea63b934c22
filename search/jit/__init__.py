"""The compiler plumbing. Nothing here changes what a search does, only how fast it runs.

Games, evaluators and algorithms are plain Python. The modules of this package teach Numba to
compile that same source.
"""

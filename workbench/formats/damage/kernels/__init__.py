"""The picture model, which numba compiles."""

"""Each algorithm is a kernel and a driver for its root. `registry.py` lists them."""

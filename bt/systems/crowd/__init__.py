"""The kernels that move bodies. `stepping.py` has the order of a step."""

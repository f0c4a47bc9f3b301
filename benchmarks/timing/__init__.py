"""The measurements behind `benchmarks/speed.py`."""

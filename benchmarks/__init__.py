"""The measurements behind the manual. `python -m benchmarks --help` says how to run them."""

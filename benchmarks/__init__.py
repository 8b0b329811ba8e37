"""Measurements against our targets: python -m benchmarks NAME."""

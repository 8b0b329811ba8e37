"""Servers, clients and reference solutions that the tests share with the benchmarks."""

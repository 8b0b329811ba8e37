"""This package imports files into a project and exports them from it."""

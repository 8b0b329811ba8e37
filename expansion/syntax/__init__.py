"""Parsing, and everything that depends on what a dependency label means."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is loaded when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

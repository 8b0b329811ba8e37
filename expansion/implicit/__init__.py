"""Roles that a sentence leaves unsaid, and the words elsewhere that they refer to."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is loaded when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

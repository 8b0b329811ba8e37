"""Tasks for people who know no frames, and what their answers add up to (Feizabadi 2018, 4.5)."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is loaded when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

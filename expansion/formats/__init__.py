"""This package turns files into sentences and back. To add a format, begin in registry.py.

The app imports from this module alone. Each name is loaded when it is first used, so that
`frameloom --help` need not wait for the libraries of any format.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is loaded when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

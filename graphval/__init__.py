"""Predict the classes of nodes in Neo4j, with a guarantee on how many predictions are wrong.

The names in `__init__.pyi` are the public interface. Submodules are private and may change.
"""

import lazy_loader

__version__ = "0.1.0"

# Imported on first use, so that `graphval --help` loads no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

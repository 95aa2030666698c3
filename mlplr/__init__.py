"""Label ranking with multilayer perceptrons.

Only the names in `__init__.pyi` are public. Each is imported on first use, so that the command line
does not wait for numba and scikit-learn.
"""

import lazy_loader

__version__ = "2.0.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

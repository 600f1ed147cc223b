"""What a person reads, put together from the features' parts: the report, figures, and views for a notebook."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["plots", "show"])

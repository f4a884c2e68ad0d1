"""Seamline's analyser.

The public surface is the two commands, the protocol and the settings. Every Python module here is private.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]

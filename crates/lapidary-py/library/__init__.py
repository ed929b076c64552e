"""The standard modules that are written in Python. This file only makes them a package for mypy."""

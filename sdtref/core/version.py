"""The version and its year, written once."""

__version__ = "0.3.1"
RELEASE_YEAR = "2027"

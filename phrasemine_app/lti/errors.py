"""The one error of this package."""


class Refusal(Exception):
    """Its text says why, in words for whoever is at the screen."""

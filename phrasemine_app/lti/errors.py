"""The one error of this package."""


class LtiError(Exception):
    """Its text says why, in words for whoever is at the screen."""

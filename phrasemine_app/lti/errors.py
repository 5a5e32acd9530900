"""The one error of this package."""


class LtiError(Exception):
    """An LTI request that is refused. Its text tells the person at the screen why."""

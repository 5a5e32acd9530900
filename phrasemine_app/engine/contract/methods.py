"""The choice of algorithms."""

from typing import Annotated, Literal

import msgspec

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Variant = Literal["corephrase-1", "corephrase-2", "corephrase-1m", "corephrase-2m"]


class Printed(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The parameters of the printed methods. The paper gives values for the first two only."""

    alpha: Share = 0.7
    """Equation 8's blend factor."""
    gamma: Annotated[float, msgspec.Meta(ge=1, le=10)] = 1.2
    """Equation 6's sentence fragmentation factor."""
    threshold: Share = 0.04
    """Algorithm 2's S_T: the similarity from which a pair counts as close."""
    bins: Annotated[int, msgspec.Meta(ge=1)] = 100
    """Equation 9's B. The threshold is rounded down to the edge of a bin."""
    min_ratio: Share = 0.5
    """Algorithm 2's HR_min."""
    epsilon: Share = 0.05
    """By how much one resource may lower a cluster's histogram ratio."""


class Methods(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Which implementation each step uses. The defaults suit every course."""

    blend: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.45
    """The share of phrases in the default similarity of two resources."""
    similarity: Literal["default", "printed"] = "default"
    """As printed, it is equations 5 to 8."""
    clustering: Literal["default", "printed"] = "default"
    """As printed, it is Algorithm 2."""
    keyphrases: Literal["default"] | Variant = "default"
    printed: Printed = Printed()

"""A parcel depot. Parcel and Route in this docstring are only words."""

from .fleet import Van as Van
from .parcels import Parcel, Size, weigh
from .routing.planner import Planner

__all__ = ["Parcel", "Planner", "Size", "Van", "weigh"]

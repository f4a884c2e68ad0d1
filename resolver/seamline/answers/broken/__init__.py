"""Requests that no route serves.

The linker says which requests found no route. That is not enough for an alarm: the request may be meant for another
server, or its route may be among those that could not be read. Start at `certainty.py`, which gives each such request
a verdict: broken, or withheld for a reason that the user is told. `report.py` then places one finding at each piece of
text that has to change.

Two things stand in for what source cannot say. `route_tree.py` tells how far a path runs along the known routes, and
`destinations.py` whether the other requests to the same place arrive.
"""

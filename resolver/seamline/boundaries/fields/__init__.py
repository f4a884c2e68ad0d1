"""Fields across the boundary: what each route takes and returns, set against what its clients send and read.

`contracts.py` gives the server's side and `traffic.py` the client's. `pairing.py` lines the two up, for `mismatches.py`
and for lineage. Nothing here runs until someone asks about fields.
"""

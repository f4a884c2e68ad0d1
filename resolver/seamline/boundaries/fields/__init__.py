"""Fields across the boundary: what each route takes and returns, set against what its clients send and read.

Start at `contracts.py` for the server's side. Nothing here runs until someone asks about fields.
"""

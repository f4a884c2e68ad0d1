"""oRPC. `builders.py` makes procedures and contracts, `routers.py` serves them, and `clients.py` finds their calls."""

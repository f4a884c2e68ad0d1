"""The entry points of a workspace, and the one result of running each.

`client_entry_points.py` and `server_entry_points.py` choose the units to run, from the words that they mention.
`requests.py` gives what an entry point sends; the cursor, callers, findings and the export all read it, so they
agree. The other modules find where a function is used or overridden, for the searches that go upward.
"""

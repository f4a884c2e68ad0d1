"""What every layer uses, and that knows nothing about web applications.

`memo.py` is the one to read: every derived fact in Seamline is a memoised query, and an edit recomputes only the
queries whose inputs differ. `anchors.py` names a piece of syntax without its position, so that typing above it
changes no fact. `limits.py` is the table of bounds on evaluation.
"""

"""Differential tests: a fixture is run by the real library and read by Seamline, and the two must agree.

Start at `suites.py`, which reads the fixtures and says what a kind of suite provides. `capture.py` runs the real
libraries and freezes what they did, so that `compare.py`, and with it `make test`, needs neither them nor a network.
"""

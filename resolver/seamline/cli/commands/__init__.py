"""One module to a group of commands. Each has an `app`, which `main` finds by itself.

All are imported on every run, so they import the analyser only inside a command.
"""

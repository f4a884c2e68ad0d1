"""The kit for libraries that state schemas: what routes take and return, what clients send and read, and columns.

Start at `library.py`. Such a library's rules apply only in a *field run*, where they are laid over the ordinary
ones. So they cost nothing, and change no answer, until someone asks about fields.
"""

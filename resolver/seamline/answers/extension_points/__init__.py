"""What a package's users are meant to subclass, implement or register with."""

"""Python, lowered to the IR."""

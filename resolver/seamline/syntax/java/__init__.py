"""Java, lowered to the shared IR."""

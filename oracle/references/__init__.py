"""References as pyright, jdtls and tsserver give them: capture, frozen answers and scoring."""

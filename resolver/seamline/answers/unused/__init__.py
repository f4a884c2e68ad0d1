"""Routes that no client calls, tables that no code touches, and declarations that nothing refers to."""

"""What a change affects."""

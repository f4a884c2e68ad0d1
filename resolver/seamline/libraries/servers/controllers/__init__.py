"""Script libraries whose routes are the decorated methods of classes. Start from `kit.py`; NestJS stands apart."""

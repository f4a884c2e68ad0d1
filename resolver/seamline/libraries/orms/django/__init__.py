"""The Django ORM, and the forms, serializers and generic views that drive it."""

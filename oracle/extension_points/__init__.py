"""Scores the ranking of extension points against labels taken from the documentation of five libraries."""

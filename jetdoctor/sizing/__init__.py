"""A model's memory need."""

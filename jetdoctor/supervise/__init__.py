"""Run a program as if nothing stood between it and its terminal, and watch it."""

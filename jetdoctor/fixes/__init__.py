"""Plan fixes, apply them under a journal, verify them, and take them back."""

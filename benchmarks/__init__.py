"""Speed and memory, each paired with its peer in one run."""

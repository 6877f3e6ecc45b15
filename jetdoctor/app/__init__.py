"""The use cases. They wire the rooms together; the CLI, the TUI and the Python API are views on them."""

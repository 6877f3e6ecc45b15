"""Reports as text for a terminal. Renderers only render."""

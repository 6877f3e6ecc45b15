"""One module a tab. Each is imported when its tab is first opened."""

"""The full-screen view on the use cases. It holds no diagnosis logic, and only this package imports textual."""

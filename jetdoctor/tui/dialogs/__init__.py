"""The dialogs that open over a tab."""

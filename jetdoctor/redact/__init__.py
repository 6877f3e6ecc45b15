"""Replace personal details with stable aliases, in Python and, for the collector script, in sed."""

from jetdoctor.redact.redactor import Redactor
from jetdoctor.redact.steps import PublicText

__all__ = ["PublicText", "Redactor"]

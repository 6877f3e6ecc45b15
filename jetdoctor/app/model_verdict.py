"""What `check` makes of the model named with --model."""

from __future__ import annotations

from jetdoctor.app.doctor import Doctor
from jetdoctor.app.fit import Place, measure
from jetdoctor.app.fit_findings import cut_short, unloadable
from jetdoctor.app.model_files import DamagedModelError, open_model
from jetdoctor.model import Facts, Finding
from jetdoctor.model.fitting import FitSettings
from jetdoctor.sizing.verdict import room_of


def with_model(doctor: Doctor, board: Facts, model: str) -> tuple[Facts, tuple[Finding, ...]]:
    """Return the facts with the model's sum added, and what is wrong with its files."""
    try:
        opened = open_model(doctor, model)
    except DamagedModelError as error:
        return board, (unloadable(error),)
    facts = measure(opened, FitSettings(), Place(room_of(board), board)).facts
    # `fit` takes the start of a download for a sample; a model that is meant to run must be whole.
    return facts, (cut_short(opened),) if opened.cut_files else ()

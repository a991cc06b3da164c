"""A small dam with fixed habits, and its advice in words."""

from dataclasses import replace
from datetime import time
from pathlib import Path

import numpy as np
import pytest

from damcbr.app.dam import Dam
from damcbr.app.shift.advice import DayAdvice
from damcbr.dam.advice.adviser import Adviser
from damcbr.dam.advice.explain import advise
from damcbr.dam.advice.survey import Question
from damcbr.dam.history.state import Seen
from damcbr.dam.operations.moves import Move
from damcbr.dam.precedents.models import MODEL_NAMES
from damcbr.dam.settings import DamSettings
from damcbr.notices import Code
from tests.records import record_of

NAN = np.nan
every_model = pytest.mark.parametrize("model", MODEL_NAMES)


def last(record, model="adaptive", index="exact", *, seen=Seen.MORNING, forecast=None, **changes):
    """In words, but without what depends on today's date."""
    question = Question(seen, forecast, {name: np.array(value, float) for name, value in changes.items()})
    return DayAdvice(Dam(Path("dam"), record), advise(Adviser(record, model, index), -1, question))


def after_a_move(record, gates):
    """The advice once so many gates have been opened since the last reading."""
    return last(replace(record, moves=(Move(day=record.last_day, time=time(23), gates=gates),)), seen=Seen.NOW)


def said(advice, words):
    return any(words in notice["text"] for notice in advice.notices if notice["severity"] != "note")


def told(advice, code):
    """The values of its notice with this code; None if it has none."""
    return next((notice.values for notice in advice.facts.notices if notice.code is code), None)


def passes_record(advice, level):
    """Whether it tells of a new record, and the one before was this level."""
    return Code.RECORD_HIGH in codes(advice) and advice.alarm_level == pytest.approx(level)


def codes(advice):
    return [notice.code for notice in advice.facts.notices]


def habitual(then, findings=(), **settings):
    """420 days on which the gates follow the level: 4 at the top, 10.9 m. Then more days as (level, rain, gates)."""
    level = 10 + np.tile([0, 0.1, 0.2, 0.5, 0.9, 0.5, 0.2], 60)
    days = np.vstack([np.c_[level, np.tile([0, 5, 10, 20, 30, 0, 0], 60), np.tile([0, 0, 0, 2, 4, 2, 0], 60)], then])
    return record_of(findings, DamSettings(**settings), level=days[:, 0], rain=days[:, 1], gates=days[:, 2])


USUAL_RISE = [(10, 0, 0), (10.1, 5, 0), (10.2, 10, 0), (10.5, 20, NAN)]

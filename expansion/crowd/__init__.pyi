from .consensus import EVIDENCE, Canonical, Filler, canonical, with_lead
from .drafts import Way, draft_template, plain_question, ways_in
from .figures import STATUSES, Figure, as_spans, match, pairwise, status_of, table
from .templates import (
    AFTER,
    POSITIONS,
    WORD,
    Predicate,
    RoleQuestion,
    gap_lines,
    is_about_motion,
    motion_template,
    predicate_of,
)
from .worker_checks import Conduct, is_right

__all__ = [
    "AFTER",
    "EVIDENCE",
    "POSITIONS",
    "STATUSES",
    "WORD",
    "Canonical",
    "Conduct",
    "Figure",
    "Filler",
    "Predicate",
    "RoleQuestion",
    "Way",
    "as_spans",
    "canonical",
    "draft_template",
    "gap_lines",
    "is_about_motion",
    "is_right",
    "match",
    "motion_template",
    "pairwise",
    "plain_question",
    "predicate_of",
    "status_of",
    "table",
    "ways_in",
    "with_lead",
]

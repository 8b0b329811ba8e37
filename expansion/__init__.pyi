from .alignment.neighbours import (
    Neighbour,
    Neighbours,
    first_occurrences,
    first_sentences,
    settled_key,
)
from .compiled import has_compiled_kernels
from .encoding.download import fetch_encoder
from .encoding.store import Store
from .engine import (
    RANKS,
    TRAINERS,
    AnyTrainer,
    DefaultProposer,
    DefaultTrainer,
    Seed,
    Similarity,
    annotated,
    label_and_link,
)
from .diagnostics import compare_labelers, disputes, held_out_report, report_on
from .framenet_examples import framenet_sample
from .garbage import collecting_seldom
from .labeling.training_data import teaching, with_running_text_complete
from .labeling.fit import Training
from .labeling.labeler import DefaultLabeler
from .labeling.model import Model
from .languages import settings_file, settings_of
from .masks import masked
from .model_file import load_labeler, save_labeler
from .proposing.active_learning import ask, first_questions, units_of_interest
from .proposing.new_units import new_units
from .proposing.ranks import wording
from .protocols import Encoder, Labeler, Match, Proposal, Proposals, Proposer
from .similarity.measures import check_measure
from .splitting.duplicates import near_duplicates, wording_of
from .splitting.parts import Member, Ties, split

__all__ = [
    "RANKS",
    "TRAINERS",
    "AnyTrainer",
    "DefaultLabeler",
    "DefaultProposer",
    "DefaultTrainer",
    "Encoder",
    "Labeler",
    "Match",
    "Member",
    "Model",
    "Neighbour",
    "Neighbours",
    "Proposal",
    "Proposals",
    "Proposer",
    "Seed",
    "Similarity",
    "Store",
    "Ties",
    "Training",
    "annotated",
    "ask",
    "check_measure",
    "collecting_seldom",
    "compare_labelers",
    "disputes",
    "fetch_encoder",
    "first_occurrences",
    "first_questions",
    "first_sentences",
    "framenet_sample",
    "has_compiled_kernels",
    "held_out_report",
    "label_and_link",
    "load_labeler",
    "masked",
    "near_duplicates",
    "new_units",
    "report_on",
    "save_labeler",
    "settings_file",
    "settings_of",
    "settled_key",
    "split",
    "teaching",
    "units_of_interest",
    "with_running_text_complete",
    "wording",
    "wording_of",
]

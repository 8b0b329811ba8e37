"""Find a domain's English verbs in running text (Feizabadi 2018, 4.4)."""

from expansion.domains.domain import PRESETS, STRATEGIES, Domain
from expansion.domains.predicates import find_predicates

__all__ = ["PRESETS", "STRATEGIES", "Domain", "find_predicates"]

"""The studies, by the names that `frameloom experiment` gives them."""

from expansion.experiments import known, links, unknown

STUDIES = {
    "size": known.size,
    "similarity": known.similarity,
    "self-training": known.self_training,
    "unknown": unknown.unknown,
}
LINK_STUDIES = {
    "link-corpora": links.corpora,
    "link-mixture": links.mixture,
    "link-roles": links.roles,
    "link-targets": links.parts_of_speech,
    "link-features": links.features,
}

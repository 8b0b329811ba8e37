from django.apps import AppConfig


class ProposalsConfig(AppConfig):
    name = "annotator.proposals"
    label = "review"  # as stored tables and archives name it

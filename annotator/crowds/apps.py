from django.apps import AppConfig


class CrowdsConfig(AppConfig):
    name = "annotator.crowds"
    label = "crowd"  # as stored tables and archives name it

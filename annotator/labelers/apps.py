from django.apps import AppConfig


class LabelersConfig(AppConfig):
    name = "annotator.labelers"
    label = "learning"  # as stored tables and archives name it

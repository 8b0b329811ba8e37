from django.apps import AppConfig


class TeamsConfig(AppConfig):
    name = "annotator.teams"
    label = "team"  # as stored tables and archives name it

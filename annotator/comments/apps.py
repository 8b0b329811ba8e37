from django.apps import AppConfig


class CommentsConfig(AppConfig):
    name = "annotator.comments"
    label = "discussion"  # as stored tables and archives name it

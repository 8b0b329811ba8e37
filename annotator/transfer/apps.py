from django.apps import AppConfig


class TransferConfig(AppConfig):
    name = "annotator.transfer"
    label = "exchange"  # as stored tables and archives name it

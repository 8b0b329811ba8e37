from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class AnnotationsConfig(AppConfig):
    name = "annotator.annotations"

    def ready(self) -> None:
        autodiscover_modules("handlers")  # each feature registers its part in a save there

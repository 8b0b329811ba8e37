from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate

from annotator.db.scrub import disable_text_statistics
from annotator.jobs.services.precedence import watch_writes


class JobsConfig(AppConfig):
    name = "annotator.jobs"

    def ready(self) -> None:
        connection_created.connect(_set_up_connection)
        post_migrate.connect(disable_text_statistics, sender=self)


def _set_up_connection(connection: Any, **_: object) -> None:
    if connection.vendor == "postgresql":
        from annotator.db import postgresql  # it imports the driver

        postgresql.set_up(connection)
    else:
        watch_writes(connection)

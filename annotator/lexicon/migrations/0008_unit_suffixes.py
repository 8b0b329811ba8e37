from typing import Any

from django.db import migrations


def have_keys_rebuilt(apps: Any, schema_editor: Any) -> None:
    """Names such as sell.01 and sell.verb are now looked up by their word."""
    units = apps.get_model("lexicon", "LexicalUnit")._base_manager.filter(key__endswith=".")
    projects = apps.get_model("projects", "Project").objects
    concerned = projects.filter(pk__in=units.values("frame__project"))
    concerned.update(is_indexed=False)
    # Their trainings have failed, so the latest is run again and the others' notices go.
    failed = apps.get_model("jobs", "Job").objects.filter(state="failed", dismissed=False)
    for project in concerned:
        trainings = failed.filter(project=project, kind="train")
        if latest := trainings.order_by("pk").last():
            again = {"state": "waiting", "failure": "", "attempts": 0, "finished": None}
            trainings.filter(pk=latest.pk).update(**again)
            trainings.update(dismissed=True)


class Migration(migrations.Migration):
    dependencies = [("lexicon", "0007_arriving_entries"), ("jobs", "0003_take_up_failed_purges")]
    operations = [migrations.RunPython(have_keys_rebuilt, migrations.RunPython.noop)]

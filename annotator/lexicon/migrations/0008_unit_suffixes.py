from typing import Any

from django.db import migrations


def have_keys_rebuilt(apps: Any, schema_editor: Any) -> None:
    """Names such as sell.01 and sell.verb are now looked up by their word."""
    units = apps.get_model("lexicon", "LexicalUnit")._base_manager.filter(key__endswith=".")
    projects = apps.get_model("projects", "Project").objects
    projects.filter(pk__in=units.values("frame__project")).update(is_indexed=False)


class Migration(migrations.Migration):
    dependencies = [("lexicon", "0007_arriving_entries"), ("projects", "0002_workbench")]
    operations = [migrations.RunPython(have_keys_rebuilt, migrations.RunPython.noop)]

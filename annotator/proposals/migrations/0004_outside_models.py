from django.db import migrations

from annotator.db import fields


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0003_workbench"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="model",
            field=fields.TextField(blank=True, default=""),
        ),
    ]

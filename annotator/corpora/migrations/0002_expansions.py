from django.db import migrations, models

from annotator.db import fields


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpus",
            name="expanded_at",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="corpus",
            name="finished_words",
            field=fields.JSONField(default=list),
        ),
    ]

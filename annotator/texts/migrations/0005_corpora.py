from django.db import migrations

from annotator.db import fields


class Migration(migrations.Migration):
    dependencies = [
        ("texts", "0004_exchange"),
    ]

    operations = [
        migrations.AlterField(
            model_name="source",
            name="digest",
            field=fields.CharField(max_length=80),
        ),
    ]

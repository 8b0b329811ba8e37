from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("texts", "0004_exchange"),
    ]

    operations = [
        migrations.AlterField(
            model_name="source",
            name="digest",
            field=models.CharField(max_length=80),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="requires_id",
            field=models.BooleanField(default=False),
        ),
    ]

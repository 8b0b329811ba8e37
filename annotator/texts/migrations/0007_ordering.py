from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("texts", "0006_segments")]
    operations = [
        migrations.AlterModelOptions("source", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("document", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("formersentence", {"ordering": ["pk"]}),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("review", "0006_corpora")]
    operations = [
        migrations.AlterModelOptions("run", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("recheck", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("proposedunit", {"ordering": ["pk"]}),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("corpora", "0002_expansions")]
    operations = [migrations.AlterModelOptions("corpus", {"ordering": ["pk"]})]

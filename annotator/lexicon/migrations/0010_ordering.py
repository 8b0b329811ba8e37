from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("lexicon", "0009_first_word_index")]
    operations = [
        migrations.AlterModelOptions("frame", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("rolerule", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("coresetmember", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("framerelation", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("rolerelation", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("guideline", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("forwarding", {"ordering": ["pk"]}),
        migrations.AlterModelOptions("forwardedrole", {"ordering": ["pk"]}),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0002_workbench"),
        ("texts", "0005_corpora"),
    ]

    # The word indexes now hold segments of the text instead of its tokens.
    operations = [migrations.RunSQL("UPDATE projects_project SET is_indexed = FALSE")]

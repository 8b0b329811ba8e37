from typing import Any

from django import forms

from annotator.transfer.views.forms import LexiconForm


class ProjectForm(LexiconForm):
    name = forms.CharField(max_length=100)
    language = forms.ChoiceField(choices=[("en", "English"), ("de", "German"), ("other", "Other")])
    language_code = forms.RegexField(
        r"^[A-Za-z]{2,3}$",
        required=False,
        error_messages={"invalid": "A language code has two or three letters, such as nl."},
    )

    def clean(self) -> None:
        super().clean()
        data: dict[str, Any] = self.cleaned_data
        if data.get("language") == "other" and "language_code" in data:
            data["language"] = data["language_code"].lower()
            if not data["language"]:
                self.add_error("language_code", "Give the language’s code, such as nl.")

"""Which pipeline, encoder and word vectors a language has: our defaults, and the user's file."""

import os
import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path

import platformdirs

from expansion.errors import InputError

PIPELINE_VECTORS = "pipeline"


@dataclass(frozen=True)
class LanguageSettings:
    """The resources that a language is processed with. An empty name means that there is none."""

    pipeline: str = ""  # a release of spaCy's, or a folder
    encoder: str = ""  # a model on Hugging Face, or a folder
    layers: int = 4  # how many of the encoder's are run
    vectors: str = ""  # PIPELINE_VECTORS, or a file in word2vec's text format


_DEFAULTS = {
    "en": LanguageSettings("en_core_web_md", "distilbert/distilroberta-base", 4, PIPELINE_VECTORS),
    "de": LanguageSettings("de_core_news_md", "FacebookAI/xlm-roberta-base", 4, PIPELINE_VECTORS),
}


def settings_file() -> Path:
    chosen = os.environ.get("FRAMELOOM_LANGUAGES")
    folder = platformdirs.user_config_path("frameloom", appauthor=False)
    return Path(chosen) if chosen else folder / "languages.toml"


def settings_of(language: str) -> LanguageSettings:
    """Return a language's defaults, overridden by what the user's settings file says."""
    path = settings_file()
    settings = _DEFAULTS.get(language, LanguageSettings())
    if not path.exists() and not os.environ.get("FRAMELOOM_LANGUAGES"):
        return settings
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    for code, table in tables.items():
        if not isinstance(table, dict):
            raise InputError(f"{path}: '{code}' must stand below a language's code, such as [en].")
        if code.lower() == language:
            for name, value in table.items():
                settings = _with(settings, name.lower(), value, f"{path}, [{code}]")
    if settings.vectors == PIPELINE_VECTORS and not settings.pipeline:
        return replace(settings, vectors="")
    return settings


def _with(settings: LanguageSettings, name: str, value: object, place: str) -> LanguageSettings:
    names = [field.name for field in fields(settings)]
    if name not in names:
        raise InputError(f"{place}: there is no setting '{name}', only {', '.join(names)}.")
    if name == "layers":
        if type(value) is not int or value < 1:
            raise InputError(f"{place}: layers must be a number from 1 up.")
        return replace(settings, layers=value)
    if value is False or str(value).lower() in ("", "none"):
        value = ""
    elif not isinstance(value, str):
        raise InputError(f"{place}: {name} must be a name in quotes, or false.")
    elif (path := settings_file().parent / Path(value).expanduser()).exists():
        value = str(path.resolve())
    return replace(settings, **{name: value})  # type: ignore[arg-type]

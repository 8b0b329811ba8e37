from .links import FOLDS, LinkSetting
from .output import as_csv, as_png, as_text
from .setting import Setting, Table, divided, instances
from .studies import LINK_STUDIES, STUDIES

__all__ = [
    "FOLDS",
    "LINK_STUDIES",
    "STUDIES",
    "LinkSetting",
    "Setting",
    "Table",
    "as_csv",
    "as_png",
    "as_text",
    "divided",
    "instances",
]

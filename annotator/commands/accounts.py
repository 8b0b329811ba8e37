"""Run `frameloom reset-password`, for whoever can reach the data folder."""

from argparse import Namespace

import django
from django.db import connection

from annotator import installation
from annotator.transfer.services.postgresql import naming_failures
from expansion.errors import InputError


@naming_failures()
def reset_password(options: Namespace) -> None:
    installation.use_settings()
    django.setup()
    from annotator.accounts.models import ResetLink
    from annotator.accounts.services.passwords import (
        RESET_HOURS,
        make_reset_link,
        resettable_accounts,
    )
    from annotator.lib.wording import listed

    home, origin = installation.home(), installation.origin_file()
    if (
        ResetLink._meta.db_table not in connection.introspection.table_names()
        or not origin.exists()
    ):
        raise InputError(
            f"start `frameloom serve` first; it has not served the data in {home} yet."
        )
    accounts = resettable_accounts()
    if (user := accounts.filter(username=options.name).first()) is None:
        known = listed(list(accounts.order_by("pk").values_list("username", flat=True))) or "none"
        raise InputError(f"{home} has no account called {options.name}. It has {known}.")
    _, path = make_reset_link(user)
    print(f"This link sets a new password for {user.username}, once, within {RESET_HOURS} hours:")
    print(origin.read_text() + path)

"""Work that is handed out: assignments, blind versions, agreement and adjudication."""

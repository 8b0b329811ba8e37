"""People's decisions as append-only revisions: the editor, corrections, reshapings and search."""

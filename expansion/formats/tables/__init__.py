"""This package handles CSV, TSV and xlsx with a column of text, our annotations, or a lexicon."""

"""This package handles files with a word a line: CoNLL-U, CoNLL-2009, open-sesame and their kin."""

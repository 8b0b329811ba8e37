"""The supervised labeler (Fürstenau 2011, chapter 6)."""

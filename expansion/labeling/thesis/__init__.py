"""The labeler of Fürstenau 2011, chapter 6: our baseline."""

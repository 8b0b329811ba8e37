"""The studies of Fürstenau 2011, on any annotated corpus."""

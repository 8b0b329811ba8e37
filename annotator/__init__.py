"""The Frameloom web app and its command line."""

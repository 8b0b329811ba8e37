"""The start page, a project's overview and the demo."""

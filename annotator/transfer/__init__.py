"""Data into a project and out of it: imports, exports, archives, backups and purges."""

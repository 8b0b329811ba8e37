"""Campaigns for workers without an account, whose answers become proposals."""

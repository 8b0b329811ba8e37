"""This package holds the commands. Each imports the engine or Django only once it is run."""

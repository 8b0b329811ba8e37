"""What the commands do. Each imports the engine or Django only once it is run."""

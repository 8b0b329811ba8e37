"""This package reads and writes the XML of Berkeley FrameNet's releases."""

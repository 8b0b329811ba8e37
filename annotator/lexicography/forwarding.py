from annotator.annotations.forwarding import Forwarder

__all__ = ["Forwarder"]

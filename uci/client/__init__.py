"""The other side of the protocol: driving other engines."""

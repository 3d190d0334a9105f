"""D-Bus: the connection, the daemon's contract, and its client."""

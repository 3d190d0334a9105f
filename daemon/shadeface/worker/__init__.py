"""The unprivileged process that looks at frames, and the packets that reach it."""

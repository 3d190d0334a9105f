"""Speed and memory, beside their targets. docs/performance.md explains the figures."""

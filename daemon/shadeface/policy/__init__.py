"""Who may ask for a face, from where, and how often."""

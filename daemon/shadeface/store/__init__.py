"""Enrolled looks on disk, and their key."""

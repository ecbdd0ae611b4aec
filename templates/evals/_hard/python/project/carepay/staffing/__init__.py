"""Keeping the homes staffed."""

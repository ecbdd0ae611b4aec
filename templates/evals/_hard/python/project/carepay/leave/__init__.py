"""Entitlements, balances and booking."""

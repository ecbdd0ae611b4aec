"""Payroll, leave and staffing for care homes."""

"""What the accounts department gets."""

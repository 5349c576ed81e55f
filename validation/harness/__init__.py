"""What the three commands in validation/ share."""

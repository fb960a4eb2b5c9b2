"""What the makers of the deployed programs have released, and raising the pins to it."""

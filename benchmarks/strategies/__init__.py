"""What the paper's reading strategies add."""

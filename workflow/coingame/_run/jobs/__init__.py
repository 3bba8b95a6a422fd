"""What the rules run. Each function takes its rule's input, output and params by name."""

"""Reading what users wrote, and writing so that no crash leaves half a file."""

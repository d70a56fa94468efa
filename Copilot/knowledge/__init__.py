"""What the project and the channel know, and how the part that matters is found."""

"""What runs in the child process. It imports nothing that needs Limnoria."""

"""Speed and memory. Each ratio times its peer in the same process."""

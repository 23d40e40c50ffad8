"""What people and agents keep for themselves: conventions, and Obsidian vaults."""

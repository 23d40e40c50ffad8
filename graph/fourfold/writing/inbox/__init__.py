"""What outside systems send, kept until it has been read; and what they are told in return."""

"""An agent's working day: what it leaves behind, and who and what that is about."""

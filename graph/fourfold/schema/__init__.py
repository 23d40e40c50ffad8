"""What each domain, kind and link type is, and the keys under which notes meet."""

"""Reading a project through a `View`, and collecting changes to it in a `UnitOfWork`."""

"""Decision records, post-mortems, READMEs and design documents."""

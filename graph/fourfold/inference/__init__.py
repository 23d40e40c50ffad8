"""The embedding and language models, each behind a protocol that its back ends implement."""

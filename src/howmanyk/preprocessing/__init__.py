"""A file or frame in; a clean matrix out, with a record that can be applied to new rows."""

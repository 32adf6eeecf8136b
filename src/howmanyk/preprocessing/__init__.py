"""Each column's role and encoder: from a table to the matrix that is clustered."""

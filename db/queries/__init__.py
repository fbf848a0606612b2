"""Every query, as functions of a cursor."""

"""Reading and writing pictures, and colour spaces."""

"""The sentences, pictures and report section of an audit."""

"""People's own question banks: CSV, TSV, xlsx, and JSON with their own field names."""

"""The rules of chess on bitboards."""

"""The Universal Chess Interface: parsing, options, the loop and formatting."""

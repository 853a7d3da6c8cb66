"""Which articles a user wants: `articles` holds the filters, and `matching` their tests."""

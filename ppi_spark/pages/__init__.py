"""The pages, for files and for the server. Their templates, styles and scripts are in `assets`."""

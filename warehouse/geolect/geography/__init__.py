"""Countries, towns, regions and distances."""

"""One module for each input format. `geolect.readers.registry` dispatches to them."""

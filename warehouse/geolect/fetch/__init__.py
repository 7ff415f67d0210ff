"""User-requested downloads. No other part of geolect uses the network."""

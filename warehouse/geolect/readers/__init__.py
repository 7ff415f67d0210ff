"""Input readers: the format registry, and the parts that the formats share."""

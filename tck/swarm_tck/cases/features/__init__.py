"""The cases that only a gateway gets: options, structured output, media, and the provider's own tools."""

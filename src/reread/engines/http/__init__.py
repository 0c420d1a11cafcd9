"""A model behind an OpenAI-compatible server. No torch is needed."""

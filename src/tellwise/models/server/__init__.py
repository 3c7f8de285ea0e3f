"""Private. `URL#NAME`: a model behind any server that speaks OpenAI's chat API."""

"""The five model nodes as a vision-language model runs them. Training uses the same prompts and replies."""

"""The writers, which draft and revise with a model or from a template."""

"""The worker process that compiles and renders callers' templates."""

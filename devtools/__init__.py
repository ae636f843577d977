"""Development tools: a generated home, a real Home Assistant to run it, and the benchmark."""

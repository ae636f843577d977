"""Health checks. `diagnosis.py` runs those of `catalogue.py`, each of which has its own file."""

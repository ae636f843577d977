"""A believable home of any size: a hand-made core, and seeded rooms around it."""

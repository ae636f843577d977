// A dashboard resource that defines no card.

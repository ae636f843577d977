"""Every difference between supported releases, each marked with the release that ends it."""

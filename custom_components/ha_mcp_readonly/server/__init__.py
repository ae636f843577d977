"""Who is asking: the HTTP views, sign-in and keys, the MCP bridge and REST."""

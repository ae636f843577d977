"""Lets an AI assistant see and explain a home, and change nothing."""

"""Interlace: data pipelines from SQL files and Python functions."""

"""The interactive margin explorer."""

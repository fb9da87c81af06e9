"""The incident server and its variants."""

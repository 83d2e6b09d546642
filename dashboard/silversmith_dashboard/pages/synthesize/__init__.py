"""The Synthesize page: preview silver standards, judge them, and make batches."""

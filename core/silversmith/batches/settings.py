"""The settings of a batch."""

from silversmith.settings import Integer

WORKERS = Integer(
    "workers",
    "Workers",
    "How many cases run at once on this machine; 0 means one for each core.",
    default=0,
    minimum=0,
    maximum=1024,
)

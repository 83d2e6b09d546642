"""Reader studies: their design, schedule, trials, times and analysis."""

"""A folder that keeps a lab's scans, results, accounts and jobs across restarts."""

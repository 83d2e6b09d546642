"""Accounts, projects, folders, jobs and the audit log, for administrators."""

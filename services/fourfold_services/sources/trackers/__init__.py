"""Reads the history of GitHub, GitLab and Jira through their APIs, for `fourfold pull`."""

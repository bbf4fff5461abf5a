"""Files: opening those of users, and writing ours."""

-- Notices: what limits this profile
SELECT kind, message FROM notices;

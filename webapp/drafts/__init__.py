"""Studies that are being written in the browser: a study file's text, and the files that were uploaded with it."""

"""The export folder, which is all that the web application and the analysis share."""

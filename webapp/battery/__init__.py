"""The kind of study in which people play short cognitive tasks."""

import click

import_table = click.Command("table")

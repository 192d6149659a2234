"""The `tieout` command. Each subcommand is a module with `run(arguments) -> exit status`."""

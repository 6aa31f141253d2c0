"""Commands that print something for an editor or a shell: `schema` and `completion`."""

import click


@click.command()
@click.argument("name", type=click.Choice(["manifest", "plan", "result", "drift"]), default="manifest")
def schema(name: str) -> None:
    """Print a JSON Schema, for editors and other tools."""
    import storeplan_schemas

    click.echo(storeplan_schemas.text(name).encode(), nl=False)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the shell's completion script.

    For example, add this line to ~/.bashrc: eval "$(storeplan completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "storeplan", "_STOREPLAN_COMPLETE", f"{shell}_source")

"""`graphval token`."""

from typing import Annotated

import typer

from graphval.cli.command import command
from graphval.cli.options import AsJson
from graphval.cli.output import emit

app = typer.Typer(help="Say who may use `graphval serve`.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The person or program. It is stored with each answer.")]


@app.command()
@command
def add(
    name: Name,
    role: Annotated[str, typer.Option(metavar="reviewer|owner|scorer", help="What the token allows.")],
    as_json: AsJson = False,
) -> None:
    """Make a token. It is shown only this once."""
    from graphval.web import tokens

    token = tokens.add(name, role)
    use = (
        "Send it as `Authorization: Bearer TOKEN`."
        if role == "scorer"
        else (f"Paste it on the sign-in page, or add this to the service's address: /sign-in?token={token}")
    )
    emit({"name": name, "role": role, "token": token}, as_json, lambda _: print(f"{token}\n{use}"))


@app.command("list")
@command
def list_tokens(as_json: AsJson = False) -> None:
    """List who has a token."""
    from graphval.report.terminal import say, show_table
    from graphval.web import tokens

    people = [person._asdict() for person in tokens.everyone()]
    emit({"tokens": people}, as_json, lambda _: show_table(people, most=1000) if people else say("Nobody has a token."))


@app.command()
@command
def remove(name: Name, as_json: AsJson = False) -> None:
    """Take a token away, at once. The person's answers stay."""
    from graphval.web import tokens

    tokens.remove(name)
    emit({"removed": name}, as_json, lambda _: print(f"{name} can no longer use the service."))

"""`silversmith serve`."""

from pathlib import Path

import click

from silversmith.cli.workspace_option import workspace_option
from silversmith.workspace.settings import DEFAULT_PORT


@click.command()
@workspace_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    show_default=str(DEFAULT_PORT),
    help="0 takes any free port, as a single user's server does when the default is in use.",
)
@click.option("--demo", is_flag=True, help="Add a project with examples on every page.")
@click.option("--login", is_flag=True, help="Require accounts, even on loopback.")
@click.option(
    "--address", default="127.0.0.1", help="The interface to listen on. Others need accounts."
)
@click.option("--prefix", default="", metavar="PATH", help="Serve below a path.")
@click.option(
    "--public-url", metavar="URL", help="The scheme and host of a reverse proxy. Needs accounts."
)
@click.option("--openid-issuer", metavar="URL", help="Also offer this OpenID Connect provider.")
@click.option(
    "--openid-client",
    metavar="ID",
    help="The client id there. Its secret is read from SILVERSMITH_OPENID_SECRET.",
)
@click.option("--browser/--no-browser", default=True, help="Open the link in a browser.")
@click.option("--warm-up/--no-warm-up", default=True, help="Compile code before its first use.")
@click.option("--debug", is_flag=True, help="Log in full, with names of people and files.")
def command(
    *,
    root: Path,
    port: int | None,
    demo: bool,
    login: bool,
    address: str,
    prefix: str,
    public_url: str | None,
    openid_issuer: str | None,
    openid_client: str | None,
    browser: bool,
    warm_up: bool,
    debug: bool,
) -> None:
    """Start the web app.

    By default it is for one person, who gets in through the link that it prints. To share it,
    add an administrator with `silversmith user add NAME`.
    """
    from silversmith.workspace.workspace import Workspace
    from silversmith_dashboard.logs import start_logging
    from silversmith_dashboard.server import serve
    from silversmith_dashboard.site import Site, provider_from

    start_logging(debug=debug)
    provider = provider_from(openid_issuer, openid_client)
    with Workspace(root) as workspace:
        site = Site(
            workspace,
            address=address,
            prefix=f"/{prefix.strip('/')}".rstrip("/"),
            public_url=public_url and public_url.rstrip("/").lower(),
            login=login,
            provider=provider,
        )
        serve(site, port=port, demo=demo, browser=browser, warm_up=warm_up, say=click.echo)

"""The `studio` command."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tellwise.cli import options
from tellwise.cli.collection import Db
from tellwise.cli.output import complain


def studio(
    folder: Annotated[
        Path | None, Argument(metavar="FOLDER", help="Photos; without it, drop some in.")
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="By default 8355, or a free one.")
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback requires a token.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    db: Db = None,
    model: options.Model = None,
    device: options.Device = "auto",
    lexicon: options.LexiconFile = None,
    lexicon_scale: options.LexiconScale = None,
) -> None:
    """Review, steer and teach in the browser. The page's HTTP API is yours to call too."""
    import webbrowser
    from contextlib import closing, suppress
    from threading import Thread

    from tellwise.captioner import Captioner
    from tellwise.collection.batch.job import BatchJob
    from tellwise.collection.store.collection import Collection
    from tellwise.models.devices import choose_device
    from tellwise.studio.folder import inbox
    from tellwise.studio.guard import token_for
    from tellwise.studio.server import address_of, listen, server_of
    from tellwise.studio.workspace import Workspace

    ratings = options.ratings_of(lexicon, lexicon_scale)
    captioner = Captioner(model, device=device, lexicon=ratings)
    with listen(host, port) as listener, Collection(folder or inbox(), db) as collection:
        token = token_for(listener.getsockname()[0], os.environ.get("TELLWISE_TOKEN"))
        writer = BatchJob(model=model, lexicon=lexicon)
        workspace = Workspace(
            collection,
            captioner,
            writer,
            ratings,
            is_inbox=folder is None,
            device=choose_device(device),
        )
        with suppress(KeyboardInterrupt), closing(workspace):
            address = address_of(listener, token)
            complain(f"Photos: {collection.folder}")
            complain(f"The studio is at {address} until you press Ctrl-C.")
            if not no_browser:  # A terminal's browser would not return until it is closed.
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server_of(workspace, token).run([listener])

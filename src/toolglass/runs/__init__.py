"""Finished runs: saving, exporting, importing and replaying them."""

from typing import TYPE_CHECKING

from toolglass.core.lazy import lazy_exports

if TYPE_CHECKING:
    from toolglass.runs.database import StoreError as StoreError
    from toolglass.runs.entry import Entry as Entry
    from toolglass.runs.entry import Summary as Summary
    from toolglass.runs.exchange import MAX_IMPORT_BYTES as MAX_IMPORT_BYTES
    from toolglass.runs.exchange import export_json as export_json
    from toolglass.runs.exchange import import_json as import_json
    from toolglass.runs.markdown import export_markdown as export_markdown
    from toolglass.runs.replaying import Difference as Difference
    from toolglass.runs.replaying import areplay as areplay
    from toolglass.runs.replaying import replay as replay
    from toolglass.runs.store import RunStore as RunStore
else:
    __all__, __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "database": "StoreError",
            "entry": "Entry Summary",
            "exchange": "MAX_IMPORT_BYTES export_json import_json",
            "markdown": "export_markdown",
            "replaying": "Difference areplay replay",
            "store": "RunStore",
        },
    )

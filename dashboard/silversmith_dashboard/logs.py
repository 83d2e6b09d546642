"""Plain logs that hold no names of people, files or patients."""

import logging
import traceback
import warnings
from pathlib import Path

from silversmith.errors import InputError

log = logging.getLogger("silversmith.server")


class AnonymousFormatter(logging.Formatter):
    """Says where something happened, and leaves out the values involved.

    Exceptions quote file names, and other libraries log whole requests and widget values, so of
    these only the type and the place in the code are kept.
    """

    def format(self, record: logging.LogRecord) -> str:
        """Return one line, followed by the stack if there is an exception."""
        if record.name.partition(".")[0] == "silversmith":
            message = record.getMessage()
        else:
            message = f"from {record.name} at {Path(record.pathname).name}:{record.lineno}"
        lines = [f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname} {message}"]
        error = record.exc_info[1] if record.exc_info else None
        while error is not None:
            lines.append(f"  {type(error).__qualname__}")
            lines += [
                f"    {frame.filename}:{frame.lineno} in {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
            error = error.__cause__
        return "\n".join(lines)


def start_logging(*, debug: bool) -> None:
    """Log to standard error. With `debug`, messages are written in full, identifiers included."""
    handler = logging.StreamHandler()
    if not debug:
        handler.setFormatter(AnonymousFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("silversmith").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # Browsers echo the models that Material's layouts hold, which does no harm.
    warnings.filterwarnings("ignore", "reference already known")


def explain(error: BaseException) -> str:
    """Return what to tell the user about an error, and log it if the fault is ours."""
    if isinstance(error, InputError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return (
        f"Silversmith met an unexpected {type(error).__name__}. Your saved work is safe. "
        "The server's log shows where it happened."
    )

"""Database URLs: the file that one names, and the passwords in it."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

SCHEME = re.compile(r"([a-z][\w:.-]+)(\+\w+)?://", re.IGNORECASE)


def path_in(url: str) -> str:
    """The file that a URL such as `sqlite:///bank.db` names."""
    return unquote(url.partition(":///")[2].partition("?")[0])


def database_file(url: str) -> Path | None:
    """The file of an embedded engine, given as a URL or a path. None for a database in memory."""
    name = path_in(url) if SCHEME.match(url) else url
    if name in ("", ":memory:"):
        return None
    if not os.path.isfile(name):
        raise FileNotFoundError(f"there is no file {name} (an absolute path takes four slashes)")
    return Path(name).resolve()


def with_password_escaped(url: str) -> str:
    """A bare @ in a password would push the rest of it into the host's name."""
    passwords = _passwords(url)
    if not passwords:
        return url
    escaped = quote(unquote(passwords[0]), safe="")
    return url.replace(f":{passwords[0]}@", f":{escaped}@", 1)


def without_passwords(text: str, url: str) -> str:
    """A message with *** for a URL's passwords, as they were written, escaped or unescaped."""
    for password in dict.fromkeys([*_passwords(url), *_passwords(with_password_escaped(url))]):
        for form in (password, unquote(password)):
            text = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", "***", text)
    return text


def _passwords(url: str) -> list[str]:
    login = re.findall(r"://[^:/]*:(?!\d+/[^@]*\?)(.+)@", url, re.DOTALL)
    return [*login, *re.findall(r"(?i)(?:password|passwd|pwd)(?:=|%3D)([^&;]+)", url)]

"""Users' text made safe to print."""


def visible(text: object) -> str:
    r"""Text on one line, with control and invisible characters written as \n or \u200b."""
    text = str(text)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def comment(value: object) -> str:
    """One line that cannot end or extend a comment, whether #, --, // or /* */."""
    text = visible(value).replace("*/", "* /").replace("/*", "/ *")
    return text + "." if text.endswith("\\") else text

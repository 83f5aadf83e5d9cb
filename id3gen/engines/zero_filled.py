"""The Arrow type of MySQL's ZEROFILL columns."""

import pyarrow as pa


class ZeroFilled(pa.ExtensionType):  # type: ignore[misc]
    """Numbers whose text, which generated SQL compares, is padded with zeros to `width`."""

    def __init__(self, numbers: pa.DataType, width: int) -> None:
        self.width = width
        super().__init__(numbers, "id3gen.zero_filled")

    def __arrow_ext_serialize__(self) -> bytes:
        return str(self.width).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, numbers: pa.DataType, width: bytes) -> "ZeroFilled":
        return cls(numbers, int(width))

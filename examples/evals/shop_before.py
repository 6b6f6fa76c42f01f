"""A shop's tools, badly described. The code is that of shop_after.py."""

from toolglass import tool

SAMPLE_STOCK = {"A17": 42, "B05": 0, "C33": 118}
SAMPLE_ORDERS = {"5012": "shipped", "5013": "packing", "7740": "delivered"}


@tool(read_only=True)
def lookup(code: str) -> int:
    """Get data."""
    return SAMPLE_STOCK[code]


@tool(read_only=True)
def query(code: str) -> str:
    """Get information."""
    return SAMPLE_ORDERS[code]

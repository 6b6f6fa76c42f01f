"""The tools of shop_before.py with better docstrings, and no other change."""

from toolglass import tool

SAMPLE_STOCK = {"A17": 42, "B05": 0, "C33": 118}
SAMPLE_ORDERS = {"5012": "shipped", "5013": "packing", "7740": "delivered"}


@tool(read_only=True)
def lookup(code: str) -> int:
    """Count how many units of a product are in stock.

    Args:
        code: The product's code, such as D21.
    """
    return SAMPLE_STOCK[code]


@tool(read_only=True)
def query(code: str) -> str:
    """Get the delivery status of a customer's order.

    Args:
        code: The order number, digits only.
    """
    return SAMPLE_ORDERS[code]

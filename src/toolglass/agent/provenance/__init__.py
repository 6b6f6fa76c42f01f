"""Where each figure in an answer came from. Deterministic, with no model."""

from toolglass.agent.provenance.pairing import Pair, pair_figures
from toolglass.agent.provenance.tracing import trace

__all__ = ["Pair", "pair_figures", "trace"]

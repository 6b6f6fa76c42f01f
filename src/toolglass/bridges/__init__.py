"""Tools to and from other runtimes: MCP and LangChain."""

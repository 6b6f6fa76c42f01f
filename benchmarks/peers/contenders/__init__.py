"""One module for each contender. It is imported only inside that contender's own environment.

Each has a class `Contender(base_url)` with two coroutines that take a question and return the answer: `whole`, by the
cheapest way that the library offers, and `streamed`, by joining the text that its event stream delivers.
"""

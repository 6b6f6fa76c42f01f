"""The ReAct loop, and what it takes to run one reply's calls."""

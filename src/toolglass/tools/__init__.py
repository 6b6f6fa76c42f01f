"""What a tool is: the decorator, its schema and docstring, argument checking, and toolkits."""

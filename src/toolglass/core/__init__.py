"""What every layer uses: messages, events, runs, errors, languages, HTTP and the blocking bridge."""
